import { sql } from "kysely";
import { administersSpace } from "../../admin/authority.ts";
import type { Caller } from "../../identity/guards.ts";
import type { Space } from "../../permissions/access-changes.ts";
import type { Db } from "../../platform/database/database.ts";
import { notFound } from "../../platform/problem.ts";
import { isOpenToEveryone } from "../copies/snapshots.ts";
import { restrictionKey, restrictionsOf } from "../restrictions.ts";

/** What one caller's reports cover, as of their request. */
export interface Scope {
  org: string;
  spaces: string[];
  /** No restriction holds for the API key. */
  passesAll: boolean;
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
  return { org: caller.org, spaces: spaces.map(({ id }) => id), passesAll: isBackEnd(caller) };
}

/**
 * The keys of the restrictions that the caller passes. Each of the warehouse's items lists its own, and so is judged
 * as it was copied, however pages move while the report is made.
 */
export async function passedRestrictions(db: Db, { org, viewer }: Caller): Promise<string[]> {
  if (!viewer) return [];
  const { rows } = await sql<{ subjects: string[] }>`
    select to_json(subjects) as subjects from ${restrictionsOf(org)} group by restricted.subjects`.execute(
    db,
  );
  return rows
    .map(({ subjects }) => new Set(subjects))
    .filter((subjects) => viewer.isAmong(subjects))
    .map((subjects) => restrictionKey(org, subjects));
}
