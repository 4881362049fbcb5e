import type { CatalogWriting } from "../../catalog/management.ts";
import { putPeople } from "../../catalog/people.ts";
import { erasedAmong } from "../../catalog/tombstones.ts";
import { anyOf } from "../../platform/database/database.ts";
import type { Imported } from "./records.ts";

/** Adds those who are missing, and names those known only by their id. Nobody who was erased comes back. */
export async function importPeople(writing: CatalogWriting, people: Imported<"people">[]): Promise<number> {
  const ids = people.map(({ id }) => id);
  const erased = await erasedAmong(writing, ids);
  const rows = await writing.transaction
    .selectFrom("people")
    .select("id")
    .where("org", "=", writing.org)
    .where("id", "=", anyOf(ids))
    .whereRef("name", "<>", "id")
    .execute();
  const named = new Set(rows.map(({ id }) => id));
  return putPeople(
    writing,
    people.filter(({ id }) => !erased.has(id) && !named.has(id)),
  );
}
