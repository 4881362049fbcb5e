import { sql } from "kysely";
import { administersSpace } from "../../admin/authority.ts";
import type { Caller } from "../../identity/guards.ts";
import type { Space } from "../../permissions/access-changes.ts";
import { allVisible } from "../../permissions/visible.ts";
import { type Db, inSpaces } from "../../platform/database/database.ts";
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

/**
 * The restricted pages that are covered, with the pages below them. They are named one by one, so that a page which is
 * restricted or moved here meanwhile stays out.
 */
export async function coveredGates(db: Db, caller: Caller, scope: Scope): Promise<ItemRef[]> {
  const { viewer } = caller;
  if (!viewer && !isBackEnd(caller)) return [];
  const { passed = [], failed = [] } = Object.groupBy(await readRestrictions(db, scope), ({ subjects }) =>
    !viewer || viewer.isAmong(new Set(subjects)) ? "passed" : "failed",
  );
  // A page's ancestors are in its space, so only a space with a restriction that leaves the person out needs loading.
  const guarded = new Set(failed.map(({ space }) => space));
  const certain = passed.flatMap(({ space, refs }) => (guarded.has(space) ? [] : refs));
  const doubtful = passed.flatMap(({ space, refs }) => (guarded.has(space) ? refs : []));
  const opened = viewer ? await allVisible({ ...caller, viewer }, doubtful) : [];
  return certain.concat(opened.map(({ ref }) => ref));
}
