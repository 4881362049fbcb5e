import { changeMembersOfMany, nameGroups } from "../../catalog/groups.ts";
import { type CatalogWriting, TABLE_OF } from "../../catalog/management.ts";
import { type Grant, MAX_GRANTS } from "../../catalog/records.ts";
import { type Located, type Row, refuseField } from "../../catalog/rows.ts";
import { putSpaces } from "../../catalog/spaces.ts";
import { markSent } from "../../catalog/synced-records.ts";
import { erasedAmong } from "../../catalog/tombstones.ts";
import { anyOf } from "../../platform/database/database.ts";
import type { GrantRow, GroupRow } from "./rows.ts";

interface Target<Line> {
  id: string;
  name: string;
  grants: Grant[];
  lines: Line[];
}

/**
 * Gathers the rows of each group or space. A deleted one is skipped, since putting it back would revive old rights.
 * So is an unknown one that rows only revoke from: its id is probably mistyped, and the rights still stand.
 */
async function targetsOf<
  Kind extends "group" | "space",
  Line extends Record<Kind, string> & { name?: string | null },
>(
  { transaction, org, manager, skipped }: CatalogWriting,
  kind: Kind,
  lines: Line[],
  revokes: (line: Line) => unknown,
): Promise<Target<Line>[]> {
  const linesById = Map.groupBy(lines, (line) => line[kind] as string);
  const rows = await transaction
    .selectFrom(TABLE_OF[kind] as "spaces")
    .selectAll()
    .where("org", "=", org)
    .where("id", "=", anyOf(linesById.keys()))
    .execute();
  const storedById = new Map<string, Partial<Row<"spaces">>>(rows.map((row) => [row.id, row]));
  return [...linesById].flatMap(([id, lines]) => {
    const stored = storedById.get(id);
    if (stored ? stored.deleted || stored.managed_by !== manager : lines.every(revokes)) {
      skipped.push({ kind, id });
      return [];
    }
    const name = lines.findLast((line) => line.name)?.name ?? stored?.name ?? id;
    return { id, name, grants: stored?.grants ?? [], lines };
  });
}

/** An old file must not leave rights waiting for whoever is given an erased person's id next. */
async function erasedSubjects(writing: CatalogWriting, subjects: string[]): Promise<Set<string>> {
  const people = subjects.flatMap((subject) =>
    subject.startsWith("user:") ? subject.slice("user:".length) : [],
  );
  const erased = [...(await erasedAmong(writing, people)).keys()];
  for (const id of erased) writing.skipped.push({ kind: "user", id });
  return new Set(erased.map((id) => `user:${id}`));
}

/** Changes only the members that the rows name. Returns how many groups changed. */
export async function applyGroupRows(writing: CatalogWriting, rows: Located<GroupRow>[]): Promise<number> {
  const groups = await targetsOf(writing, "group", rows, ({ remove }) => remove);
  const erased = await erasedSubjects(
    writing,
    rows.flatMap(({ members }) => members ?? []),
  );
  const named = await nameGroups(writing, groups);
  const edits = groups.map(({ id, lines }) => {
    const members = (removing: boolean): string[] =>
      lines
        .flatMap((line) => (Boolean(line.remove) === removing ? (line.members ?? []) : []))
        .filter((member) => !erased.has(member));
    const nesting = lines.find(({ members }) => members?.some((member) => member.startsWith("group:")));
    return { id, add: members(false), remove: members(true), path: nesting?.path ?? "" };
  });
  const links = await changeMembersOfMany(writing, edits);
  await markSent(writing, "group", groups);
  return new Set([...named.map(({ after }) => after.id), ...links.map(({ group_id }) => group_id)]).size;
}

/** Changes only the grants that the rows name. Returns how many spaces changed. */
export async function applyGrantRows(writing: CatalogWriting, rows: Located<GrantRow>[]): Promise<number> {
  const targets = await targetsOf(writing, "space", rows, ({ role }) => role === "none");
  const erased = await erasedSubjects(
    writing,
    rows.map(({ subject }) => subject),
  );
  const spaces = targets.map(({ id, name, grants: stored, lines }) => {
    const roles = new Map(lines.map(({ subject, role }) => [subject, role]));
    const kept = stored.filter(({ subject, role }) => (roles.get(subject) ?? role) === role);
    for (const { subject } of kept) roles.delete(subject);
    const added = [...roles].flatMap(([subject, role]) =>
      role === "none" || erased.has(subject) ? [] : { subject, role },
    );
    const { path = "" } = lines.find(({ subject }) => subject === "public") ?? lines[0] ?? {};
    if (kept.length + added.length > MAX_GRANTS) {
      throw refuseField(
        { path },
        "space",
        `would have more than ${MAX_GRANTS} grants; grant to groups instead`,
      );
    }
    return { kind: "space" as const, id, name, grants: [...kept, ...added], path };
  });
  await markSent(writing, "space", spaces);
  return putSpaces(writing, spaces);
}
