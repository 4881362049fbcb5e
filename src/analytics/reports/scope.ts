import { administersSpace } from "../../admin/authority.ts";
import { readVersions } from "../../catalog/versions.ts";
import type { Caller } from "../../identity/guards.ts";
import type { Space } from "../../permissions/access-changes.ts";
import { allVisible } from "../../permissions/visible.ts";
import type { Database } from "../../platform/database/database.ts";
import type { ItemRef } from "../../platform/item-ref.ts";
import { notFound } from "../../platform/problem.ts";
import { isOpenToEveryone } from "../copies/snapshots.ts";
import { readRestrictedPages } from "../restricted-pages.ts";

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

/**
 * The restricted pages that are covered, with the pages below them. They are named one by one, so that a page which is
 * restricted or moved here meanwhile stays out.
 */
export async function coveredGates(
  database: Pick<Database, "db" | "runPrepared">,
  caller: Caller,
  scope: Scope,
): Promise<ItemRef[]> {
  const { viewer } = caller;
  if (!viewer && !isBackEnd(caller)) return [];
  const certain: ItemRef[][] = [];
  const doubtful: ItemRef[][] = [];
  for (const restricted of (await readRestrictedPages(database.db, scope.org, scope.spaces)).values()) {
    const passed = restricted.filter(({ subjects }) => !viewer || viewer.isAmong(subjects));
    (passed.length === restricted.length ? certain : doubtful).push(passed.flatMap(({ refs }) => refs));
  }
  const [open, unsure] = [certain.flat(), doubtful.flat()];
  if (!viewer || unsure.length === 0) return open;
  // The request may have waited its turn, and the reports will show items as they are now.
  const versions = (await readVersions(database, [scope.org])).get(scope.org);
  const opened = versions ? await allVisible({ ...caller, viewer, versions }, unsure) : [];
  return open.concat(opened.map(({ ref }) => ref));
}
