import { type CatalogWriting, editManaged, type ManagedEdit } from "./management.ts";
import type { RecordOf } from "./records.ts";
import { type Located, refuseField } from "./rows.ts";
import { readSettings } from "./settings.ts";

async function edit(writing: CatalogWriting, edits: ManagedEdit<"space">[]): Promise<number> {
  return (await editManaged(writing, "space", edits)).length;
}

export async function putSpaces(
  writing: CatalogWriting,
  records: Located<RecordOf<"space">>[],
): Promise<number> {
  const opened = records.find(({ grants }) => grants.some(({ subject }) => subject === "public"));
  if (opened && !(await readSettings(writing.transaction, writing.org)).allowPublic) {
    throw refuseField(opened, "grants", "a grant to public needs the organisation's setting allowPublic");
  }
  return edit(
    writing,
    records.map(({ id, name, grants }) => ({
      key: id,
      apply: () => ({ id, name, grants, deleted: false, managed_by: writing.manager }),
    })),
  );
}

/** They start closed. A deleted space stays deleted. */
export function createMissingSpaces(writing: CatalogWriting, ids: string[]): Promise<number> {
  return edit(
    writing,
    ids.map((id) => ({
      key: id,
      apply: (stored) =>
        stored ? undefined : { id, name: id, grants: [], deleted: false, managed_by: writing.manager },
    })),
  );
}

export function deleteSpace(writing: CatalogWriting, id: string): Promise<number> {
  return edit(writing, [{ key: id, apply: (stored) => stored && { ...stored, grants: [], deleted: true } }]);
}
