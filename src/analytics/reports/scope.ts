import { sql } from "kysely";
import { administersSpace } from "../../admin/authority.ts";
import type { Caller } from "../../identity/guards.ts";
import type { Space } from "../../permissions/access-changes.ts";
import { allVisible } from "../../permissions/visible.ts";
import type { Db } from "../../platform/database/database.ts";
import { inSpaces } from "../../platform/database/database.ts";
import type { ItemRef } from "../../platform/item-ref.ts";
import { notFound } from "../../platform/problem.ts";
import { isOpenToEveryone } from "../copies/snapshots.ts";

/** What one caller's reports cover, as of their request. */
export interface Scope {
  org: string;
  spaces: string[];
}

const isBackEnd = ({ viewer, credential }: Caller): boolean => !viewer && credential.scope === "full";

/** A person's are those that they both administer and may read. A scoped key's are those that everyone may read. */
export function reportableSpaces(caller: Caller): Space[] {
  const { spacesByName, settings } = caller.resident.access;
  const { viewer } = caller;
  return spacesByName.filter(({ id, grants }) =>
    viewer
      ? viewer.holds("reader", id) && administersSpace(caller, id)
      : isBackEnd(caller) || isOpenToEveryone(grants, settings),
  );
}

export async function scopeOf(caller: Caller, onlySpace: string | undefined): Promise<Scope> {
  await caller.resident.access.catchUp(caller.versions.access);
  const spaces = reportableSpaces(caller).filter(({ id }) => !onlySpace || id === onlySpace);
  if (onlySpace && spaces.length === 0) throw notFound("space");
  return { org: caller.org, spaces: spaces.map(({ id }) => id) };
}

/** Which restricted pages a report covers, each with the pages below it. */
export interface Gates {
  /** Every restriction in these lets the caller through. */
  wholeSpaces: string[];
  /** The rest of the scope, and the restricted pages there that the caller may open. */
  partSpaces: string[];
  gates: ItemRef[];
}

/** The pages with restrictions of their own, by space and restriction. */
async function readRestrictions(db: Db, { org, spaces }: Scope) {
  const { rows } = await sql<{ space: string; subjects: string[]; refs: ItemRef[] }>`
    select space, to_json(subjects) as subjects, json_agg(ref) as refs from (
      select space, restricted_to as subjects, ref from items where org = ${org} and restricted_to is not null
      union all
      select (select space from items where org = ${org} and ref = own.ref), subjects, ref
      from page_restrictions as own where org = ${org}
    ) as restricted where ${inSpaces(spaces)} group by space, restricted.subjects`.execute(db);
  return rows;
}

/** A page's ancestors are in its space, so pages need loading only where some restriction leaves the person out. */
export async function gatesOf(db: Db, caller: Caller, scope: Scope): Promise<Gates> {
  const { spaces } = scope;
  const { viewer } = caller;
  if (isBackEnd(caller)) return { wholeSpaces: spaces, partSpaces: [], gates: [] };
  if (!viewer) return { wholeSpaces: [], partSpaces: spaces, gates: [] };
  const { passed = [], failed = [] } = Object.groupBy(await readRestrictions(db, scope), ({ subjects }) =>
    viewer.isAmong(new Set(subjects)) ? "passed" : "failed",
  );
  const partSpaces = new Set(failed.map(({ space }) => space));
  const candidates = passed.flatMap(({ space, refs }) => (partSpaces.has(space) ? refs : []));
  return {
    wholeSpaces: spaces.filter((space) => !partSpaces.has(space)),
    partSpaces: [...partSpaces],
    gates: (await allVisible({ ...caller, viewer }, candidates)).map(({ ref }) => ref),
  };
}
