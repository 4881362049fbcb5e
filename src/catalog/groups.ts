import { sql } from "kysely";
import { type AuditEntry, audit } from "../audit/audit.ts";
import { chunksOf } from "../platform/collections.ts";
import { anyOf, jsonb, upsertRows } from "../platform/database/database.ts";
import { refuseBadNesting } from "./group-nesting.ts";
import { type CatalogWriting, editManaged } from "./management.ts";
import type { RecordOf } from "./records.ts";
import type { Change, Located, Writing } from "./rows.ts";

interface Link {
  group_id: string;
  member: string;
  present: boolean;
}

const MEMBERS_PER_ENTRY = 1000;

/** Before are those who left and after those who joined: the whole of a large group would bury them. */
function membershipEntries(links: Link[]): AuditEntry[] {
  return [...Map.groupBy(links, ({ group_id }) => group_id)].flatMap(([target, ofGroup]) =>
    [...chunksOf(ofGroup, MEMBERS_PER_ENTRY)].map((chunk): AuditEntry => {
      const side = (present: boolean) => ({
        members: chunk.filter((link) => link.present === present).map(({ member }) => member),
      });
      return { action: "group.members_changed", target, before: side(false), after: side(true) };
    }),
  );
}

function storedLinks({ transaction, org }: Writing, groups: Iterable<string>) {
  return transaction
    .selectFrom("memberships")
    .select(["group_id", "member"])
    .where("org", "=", org)
    .where("group_id", "=", anyOf(groups))
    .where("present", "=", true);
}

async function writeLinks(
  writing: CatalogWriting,
  links: Link[],
  groups: Located<{ id: string }>[],
): Promise<void> {
  const { transaction, org, version } = writing;
  const rows = links.map((link) => ({ ...link, org, version }));
  await upsertRows(transaction, "memberships", ["org", "group_id", "member"], rows);
  if (links.some(({ member, present }) => present && member.startsWith("group:"))) {
    await refuseBadNesting(writing, groups);
  }
  await audit(transaction, writing, membershipEntries(links));
}

/** Writes only the links that differ, so that other processes apply a small delta to a large group. */
async function replaceMembers(
  writing: CatalogWriting,
  groups: Located<{ id: string; members: string[] }>[],
): Promise<Link[]> {
  const missing = new Map(groups.map(({ id, members }) => [id, new Set(members)]));
  const links: Link[] = [];
  for (const { group_id, member } of await storedLinks(writing, missing.keys()).execute()) {
    if (!missing.get(group_id)?.delete(member)) links.push({ group_id, member, present: false });
  }
  for (const [group_id, members] of missing) {
    for (const member of members) links.push({ group_id, member, present: true });
  }
  await writeLinks(writing, links, groups);
  return links;
}

interface MemberEdit {
  add: string[];
  remove: string[];
}

/** For groups that this side manages, each named once. Someone who is both added and removed is removed. */
export async function changeMembersOfMany(
  writing: CatalogWriting,
  edits: Located<MemberEdit & { id: string }>[],
): Promise<Link[]> {
  const wanted = edits.flatMap(({ id, add, remove }) => {
    const presence = new Map(add.map((member) => [member, true]));
    for (const member of remove) presence.set(member, false);
    return [...presence].map(([member, present]): Link => ({ group_id: id, member, present }));
  });
  // The scalar subquery is always an index lookup, however large the groups are.
  const { rows: links } = await sql<Link>`
    select * from jsonb_to_recordset(${jsonb(wanted)}) as wanted (group_id text, member text, present boolean)
    where present <> coalesce((
      select present from memberships
      where org = ${writing.org} and group_id = wanted.group_id and member = wanted.member
    ), false)`.execute(writing.transaction);
  await writeLinks(writing, links, edits);
  return links;
}

export async function changeMembers(
  writing: CatalogWriting,
  id: string,
  { add, remove }: MemberEdit,
): Promise<number> {
  return (await changeMembersOfMany(writing, [{ id, add, remove, path: "" }])).length;
}

/** Creates, renames or restores. */
export function nameGroups(
  writing: CatalogWriting,
  groups: { id: string; name: string }[],
): Promise<Change<"groups">[]> {
  return editManaged(
    writing,
    "group",
    groups.map(({ id, name }) => ({
      key: id,
      apply: () => ({ id, name, deleted: false, managed_by: writing.manager }),
    })),
  );
}

export async function putGroups(
  writing: CatalogWriting,
  sent: Located<RecordOf<"group">>[],
): Promise<number> {
  if (sent.length === 0) return 0;
  const renamed = await nameGroups(writing, sent);
  const skipped = new Set(writing.skipped.filter(({ kind }) => kind === "group").map(({ id }) => id));
  const links = await replaceMembers(
    writing,
    sent.filter(({ id }) => !skipped.has(id)),
  );
  return new Set([...renamed.map(({ after }) => after.id), ...links.map(({ group_id }) => group_id)]).size;
}

/** Grants and restrictions that name the group stay, and then match nobody. */
export async function deleteGroup(writing: CatalogWriting, id: string): Promise<number> {
  const changes = await editManaged(writing, "group", [
    { key: id, apply: (stored) => stored && { ...stored, deleted: true } },
  ]);
  if (changes.length > 0) await replaceMembers(writing, [{ id, members: [], path: "" }]);
  return changes.length;
}
