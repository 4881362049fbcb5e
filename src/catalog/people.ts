import type { RecordOf } from "./records.ts";
import { type Edit, editRows, keepOrSet, type Row, type Writing } from "./rows.ts";

function personRow(record: Omit<RecordOf<"user">, "kind">, stored?: Row<"people">): Row<"people"> {
  return {
    id: record.id,
    name: record.name,
    email: keepOrSet(record.email, stored?.email, null),
    admin: keepOrSet(record.admin, stored?.admin, false),
    guest: keepOrSet(record.guest, stored?.guest, false),
    bot: keepOrSet(record.bot, stored?.bot, false),
    active: keepOrSet(record.active, stored?.active, true),
    deleted: false,
  };
}

async function edit(writing: Writing, edits: Edit<"people">[]): Promise<number> {
  return (await editRows(writing, "people", edits)).length;
}

export function putPeople(writing: Writing, records: RecordOf<"user">[]): Promise<number> {
  return edit(
    writing,
    records.map((record) => ({ key: record.id, apply: (stored) => personRow(record, stored) })),
  );
}

/** The id stands in for the name until the person's own record arrives. A deleted person stays deleted. */
export function createMissingPeople(writing: Writing, ids: string[]): Promise<number> {
  return edit(
    writing,
    ids.map((id) => ({ key: id, apply: (stored) => stored ?? personRow({ id, name: id }) })),
  );
}

export async function deletePerson(writing: Writing, id: string): Promise<number> {
  const blank = { name: "", email: null, admin: false, deleted: true };
  return edit(writing, [{ key: id, apply: (stored) => stored && { ...stored, ...blank } }]);
}
