import { hash } from "node:crypto";
import { anyOf, type Db } from "../platform/database/database.ts";
import type { CatalogWriting, Manager } from "./management.ts";
import type { Writing } from "./rows.ts";
import { writeVersioned } from "./versions.ts";

declare module "../platform/database/tables.ts" {
  interface Tables {
    tombstones: { org: string; hash: string; managed_by: Manager; returned_micros: number | null };
  }
}

/** The author of what an erased person wrote. It is not a valid id, so nobody can become this person. */
export const ANONYMOUS = "";

export function tombstoneHash(org: string, person: string): string {
  return hash("sha256", org + person, "base64url");
}

export async function readTombstones(db: Db, org: string, people: string[]) {
  const personByHash = new Map([...new Set(people)].map((person) => [tombstoneHash(org, person), person]));
  if (personByHash.size === 0) return [];
  const rows = await db
    .selectFrom("tombstones")
    .selectAll()
    .where("org", "=", org)
    .where("hash", "=", anyOf(personByHash.keys()))
    .execute();
  return rows.map((row) => ({ ...row, person: personByHash.get(row.hash) as string }));
}

/** Those who were erased and have not been put again, each with the side that erased them. */
export async function erasedAmong(
  { transaction, org }: Pick<Writing, "transaction" | "org">,
  people: string[],
): Promise<Map<string, Manager>> {
  const tombstones = await readTombstones(transaction, org, people);
  return new Map(
    tombstones.filter((row) => row.returned_micros === null).map((row) => [row.person, row.managed_by]),
  );
}

export async function addTombstone({ transaction, org, manager }: CatalogWriting, person: string) {
  await transaction
    .insertInto("tombstones")
    .values({ org, hash: tombstoneHash(org, person), managed_by: manager })
    .onConflict((conflict) =>
      conflict
        .columns(["org", "hash"])
        .doUpdateSet({ managed_by: manager, returned_micros: null })
        .where("tombstones.returned_micros", "is not", null),
    )
    .execute();
}

/** From now on these erased ids stand for people again. */
export async function markReturned({ transaction, org, stamp }: CatalogWriting, people: string[]) {
  if (people.length === 0) return;
  await writeVersioned(transaction, org, "erasures", async () => {
    await transaction
      .updateTable("tombstones")
      .set({ returned_micros: stamp() })
      .where("org", "=", org)
      .where("hash", "=", anyOf(people.map((person) => tombstoneHash(org, person))))
      .execute();
    return people.length;
  });
}
