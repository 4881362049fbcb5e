import { UNKNOWN_AUTHOR } from "../permissions/item-index.ts";
import type { InOrganisation, Resident } from "../permissions/permissions.ts";
import { anyOf, type Db } from "../platform/database/database.ts";
import type { Named } from "../platform/fields.ts";

const MAX_HELD_NAMES = 20_000;
const heldByResident = new WeakMap<Resident, { access: number; names: Map<string, string> }>();

/** Loads people's names as of the request's access version. A post without an author has the empty id. */
export async function loadNames(
  db: Db,
  { org, resident, versions: { access } }: InOrganisation,
  people: (string | null)[],
): Promise<(person: string | null) => Named> {
  let held = heldByResident.get(resident);
  if (!held || held.access < access || held.names.size > MAX_HELD_NAMES) {
    held = { access: Math.max(access, held?.access ?? 0), names: new Map() };
    heldByResident.set(resident, held);
  }
  const { names } = held;
  const missing = people.filter((person): person is string => !!person && !names.has(person));
  if (missing.length > 0) {
    const rows = await db
      .selectFrom("people")
      .select(["id", "name"])
      .where("org", "=", org)
      .where("id", "=", anyOf(missing))
      .where("deleted", "=", false)
      .execute();
    for (const person of missing) names.set(person, UNKNOWN_AUTHOR);
    for (const { id, name } of rows) names.set(id, name);
  }
  return (person) => ({ id: person ?? "", name: names.get(person ?? "") ?? UNKNOWN_AUTHOR });
}
