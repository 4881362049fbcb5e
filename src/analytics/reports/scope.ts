import { sql } from "kysely";
import { administersSpace } from "../../admin/authority.ts";
import type { Caller } from "../../identity/guards.ts";
import type { Space } from "../../permissions/access-changes.ts";
import type { Resident } from "../../permissions/permissions.ts";
import type { Db } from "../../platform/database/database.ts";
import type { ItemRef } from "../../platform/item-ref.ts";
import { notFound } from "../../platform/problem.ts";
import { isOpenToEveryone } from "../copies/snapshots.ts";
import { type Roster, readRoster } from "../roster.ts";
import { LEAST_CROWD } from "../thresholds.ts";

/** What one caller's reports cover, as of their request. */
export interface Scope {
  org: string;
  /** Questions and answers are signed, so they are counted in all of these. */
  spaces: string[];
  /** Reading is counted only where at least five people may read. */
  crowdedSpaces: string[];
  /** The restricted pages whose reading is counted, with that of the pages below them. */
  gates: ItemRef[];
}

const isBackEnd = ({ viewer, credential }: Caller): boolean => !viewer && credential.scope === "full";

/** A person's are those that they both administer and may read. A scoped key's are those that everyone may read. */
export function reportableSpaces(caller: Caller): Space[] {
  const { spaces, settings } = caller.resident.access;
  const { viewer } = caller;
  return [...spaces.values()].filter(({ id, grants }) =>
    viewer
      ? viewer.holds("reader", id) && administersSpace(caller, id)
      : isBackEnd(caller) || isOpenToEveryone(grants, settings),
  );
}

const rosters = new WeakMap<Resident, { version: number; roster: Roster }>();

async function rosterOf(db: Db, { org, resident, versions }: Caller): Promise<Roster> {
  const held = rosters.get(resident);
  if (held && held.version >= versions.access) return held.roster;
  const roster = await readRoster(db, org);
  rosters.set(resident, { version: versions.access, roster });
  return roster;
}

async function readGates(db: Db, org: string): Promise<ItemRef[]> {
  const { rows } = await sql<{ ref: ItemRef }>`
    select ref from items where org = ${org} and restricted_to is not null
    union select ref from page_restrictions where org = ${org}`.execute(db);
  return rows.map(({ ref }) => ref);
}

/** What too few may open is left out of every figure, so no difference of two reports can bring it back. */
export async function scopeOf(db: Db, caller: Caller, onlySpace: string | undefined): Promise<Scope> {
  const { org, viewer, versions, resident } = caller;
  await resident.access.catchUp(versions.access);
  const spaces = reportableSpaces(caller).filter(({ id }) => !onlySpace || id === onlySpace);
  if (onlySpace && spaces.length === 0) throw notFound("space");

  const roster = await rosterOf(db, caller);
  function isCrowded({ grants }: Space, restrictions: readonly ReadonlySet<string>[]): boolean {
    const granted = grants
      .map(({ subject }) => subject)
      .filter((subject) => subject !== "public" || resident.access.settings.allowPublic);
    const audience = roster.countInAll(
      [...restrictions.map((subjects) => [...subjects]), granted],
      LEAST_CROWD,
    );
    // An import makes closed spaces, and what nobody may open points at nobody.
    return audience >= LEAST_CROWD || (audience === 0 && isBackEnd(caller));
  }
  const crowded = new Map(spaces.filter((space) => isCrowded(space, [])).map((space) => [space.id, space]));

  const gates: ItemRef[] = [];
  const candidates = viewer || isBackEnd(caller) ? await readGates(db, org) : [];
  for (const node of await resident.items.load(candidates, versions)) {
    const item = viewer ? viewer.open(node) : node.item;
    const space = item && crowded.get(item.space.id);
    const restrictions = node.restrictions();
    if (space && restrictions && isCrowded(space, restrictions)) gates.push(item.ref);
  }
  return { org, spaces: spaces.map(({ id }) => id), crowdedSpaces: [...crowded.keys()], gates };
}
