import { type CatalogWriting, editManaged, type ManagedEdit, type Manager } from "./management.ts";
import type { RecordOf } from "./records.ts";
import { keepOrSet, type Row } from "./rows.ts";

type PersonRecord = Omit<RecordOf<"user">, "kind">;

function personRow(record: PersonRecord, manager: Manager, stored?: Row<"people">): Row<"people"> {
  return {
    id: record.id,
    name: record.name,
    email: keepOrSet(record.email, stored?.email, null),
    admin: keepOrSet(record.admin, stored?.admin, false),
    guest: keepOrSet(record.guest, stored?.guest, false),
    bot: keepOrSet(record.bot, stored?.bot, false),
    active: keepOrSet(record.active, stored?.active, true),
    deleted: false,
    managed_by: manager,
  };
}

async function edit(writing: CatalogWriting, edits: ManagedEdit<"user">[]): Promise<number> {
  return (await editManaged(writing, "user", edits)).length;
}

/** Someone who leaves the company is deactivated whoever manages their record. */
export function putPeople(writing: CatalogWriting, records: PersonRecord[]): Promise<number> {
  return edit(
    writing,
    records.map((record) => ({
      key: record.id,
      apply: (stored) => personRow(record, writing.manager, stored),
      whenSkipped: (stored) => (record.active === false ? { ...stored, active: false } : undefined),
    })),
  );
}

/** The id stands in for the name until the person's own record arrives. A deleted person stays deleted. */
export function createMissingPeople(writing: CatalogWriting, ids: string[]): Promise<number> {
  return edit(
    writing,
    ids.map((id) => ({
      key: id,
      apply: (stored) => (stored ? undefined : personRow({ id, name: id }, writing.manager)),
    })),
  );
}

/** The wiki may delete anyone, and then manages what is left. */
export async function deletePerson(writing: CatalogWriting, id: string): Promise<number> {
  const blank = { name: "", email: null, admin: false, deleted: true, managed_by: writing.manager };
  const apply = (stored: Row<"people"> | undefined) =>
    stored && !stored.deleted ? { ...stored, ...blank } : undefined;
  return edit({ ...writing, skipped: [] }, [{ key: id, apply, whenSkipped: apply }]);
}
