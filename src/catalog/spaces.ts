import type { RecordOf } from "./records.ts";
import { type Edit, editRows, type Located, refuseField, type Writing } from "./rows.ts";
import { readSettings } from "./settings.ts";

async function edit(writing: Writing, edits: Edit<"spaces">[]): Promise<number> {
  return (await editRows(writing, "spaces", edits)).length;
}

export async function putSpaces(writing: Writing, records: Located<RecordOf<"space">>[]): Promise<number> {
  const opened = records.find(({ grants }) => grants.some(({ subject }) => subject === "public"));
  if (opened && !(await readSettings(writing.transaction, writing.org)).allowPublic) {
    throw refuseField(opened, "grants", "a grant to public needs the organisation's setting allowPublic");
  }
  return edit(
    writing,
    records.map(({ id, name, grants }) => ({ key: id, apply: () => ({ id, name, grants, deleted: false }) })),
  );
}

/** They start closed. A deleted space stays deleted. */
export function createMissingSpaces(writing: Writing, ids: string[]): Promise<number> {
  return edit(
    writing,
    ids.map((id) => ({ key: id, apply: (stored) => stored ?? { id, name: id, grants: [], deleted: false } })),
  );
}

export function deleteSpace(writing: Writing, id: string): Promise<number> {
  return edit(writing, [{ key: id, apply: (stored) => stored && { ...stored, grants: [], deleted: true } }]);
}
