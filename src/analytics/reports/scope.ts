import { administersSpace } from "../../admin/authority.ts";
import type { Caller } from "../../identity/guards.ts";
import type { Space } from "../../permissions/access-changes.ts";
import { allVisible } from "../../permissions/visible.ts";
import type { Db } from "../../platform/database/database.ts";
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
export async function coveredGates(db: Db, caller: Caller, scope: Scope): Promise<ItemRef[]> {
  const { viewer } = caller;
  if (!viewer && !isBackEnd(caller)) return [];
  const restricted = await readRestrictedPages(db, scope.org, scope.spaces);
  const { open = [], guarded = [] } = Object.groupBy(restricted, ({ restrictions }) =>
    !viewer || restrictions.every((subjects) => viewer.isAmong(subjects)) ? "open" : "guarded",
  );
  const doubtful = guarded.flatMap(({ refs }) => refs);
  const opened = viewer ? await allVisible({ ...caller, viewer }, doubtful) : [];
  return open.flatMap(({ refs }) => refs).concat(opened.map(({ ref }) => ref));
}
