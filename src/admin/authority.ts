import type { Catalog } from "../catalog/catalog.ts";
import type { Caller } from "../identity/guards.ts";
import { hashOf } from "../identity/secrets.ts";
import { requireRole } from "../permissions/visible.ts";
import type { Db } from "../platform/database/database.ts";
import { Problem } from "../platform/problem.ts";
import type { Search } from "../search/search.ts";

export interface AdminServices {
  db: Db;
  catalog: Catalog;
  search: Search;
}

/** Whatever is changed through the admin calls is changed on Foyer's side, even with the wiki's key. */
export const IN_FOYER = { manager: "foyer" } as const;

/** Past an admin guard, a caller who is not a person is the API key. */
export function administersOrganisation({ viewer }: Caller): boolean {
  return viewer?.person.admin ?? true;
}

export function administersSpace(caller: Caller, space: string): boolean {
  return administersOrganisation(caller) || caller.viewer?.holds("admin", space) === true;
}

/** Nothing stands for all of them. */
export function administeredSpaces(caller: Caller): string[] | undefined {
  if (administersOrganisation(caller)) return undefined;
  return caller.viewer?.spacesAs("admin");
}

export function requireSpaceAdmin(caller: Caller, space: string): void {
  const { viewer } = caller;
  if (viewer && !viewer.person.admin) requireRole({ ...caller, viewer }, "admin", space);
}

/** Names what an editor saw, so that their save can be refused once someone else has changed it. */
export function revisionOf(...values: unknown[]): string {
  return hashOf(JSON.stringify(values)).slice(0, 16);
}

export function refuseIfStale(seen: string, current: string, thing: string): void {
  if (seen === current) return;
  const message = `someone else changed this ${thing} after you read it, so nothing was saved`;
  throw new Problem(409, `revision: ${message}.`, { errors: [{ field: "revision", message }] });
}
