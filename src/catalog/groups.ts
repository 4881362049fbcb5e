import { type AuditEntry, audit } from "../audit/audit.ts";
import { chunksOf, ensure } from "../platform/collections.ts";
import { anyOf, upsertRows } from "../platform/database/database.ts";
import { type CatalogWriting, editManaged } from "./management.ts";
import type { RecordOf } from "./records.ts";
import { type Located, refuseField, type Writing } from "./rows.ts";

export const MAX_GROUP_DEPTH = 8;

interface Link {
  group_id: string;
  member: string;
  present: boolean;
}

const MEMBERS_PER_ENTRY = 1000;

/** Before are those who left and after those who joined: the whole of a large group would bury them. */
function membershipEntries(links: Link[]): AuditEntry[] {
  const byGroup = new Map<string, Link[]>();
  for (const link of links) ensure(byGroup, link.group_id, () => []).push(link);
  return [...byGroup].flatMap(([target, ofGroup]) =>
    [...chunksOf(ofGroup, MEMBERS_PER_ENTRY)].map((chunk): AuditEntry => {
      const side = (present: boolean) => ({
        members: chunk.filter((link) => link.present === present).map(({ member }) => member),
      });
      return { action: "group.members_changed", target, before: side(false), after: side(true) };
    }),
  );
}

/** Writes only the links that differ, so that other processes apply a small delta to a large group. */
async function replaceMembers(writing: CatalogWriting, wanted: Map<string, string[]>): Promise<Link[]> {
  const { transaction, org, version } = writing;
  const stored = await transaction
    .selectFrom("memberships")
    .select(["group_id", "member"])
    .where("org", "=", org)
    .where("group_id", "=", anyOf(wanted.keys()))
    .where("present", "=", true)
    .execute();
  const missing = new Map([...wanted].map(([group, members]) => [group, new Set(members)]));
  const links: Link[] = [];
  for (const { group_id, member } of stored) {
    if (!missing.get(group_id)?.delete(member)) links.push({ group_id, member, present: false });
  }
  for (const [group_id, members] of missing) {
    for (const member of members) links.push({ group_id, member, present: true });
  }
  const rows = links.map((link) => ({ ...link, org, version }));
  await upsertRows(transaction, "memberships", ["org", "group_id", "member"], rows);
  await audit(transaction, writing, membershipEntries(links));
  return links;
}

/** The number of groups in the longest chain from a group along `edges`; infinite if the chain loops. */
function chainLengths(edges: Map<string, string[]>): (group: string) => number {
  const known = new Map<string, number>();
  return function lengthFrom(group: string, steps = 1): number {
    if (steps > MAX_GROUP_DEPTH) return Number.POSITIVE_INFINITY;
    return ensure(known, group, () => {
      let longest = 0;
      for (const next of edges.get(group) ?? []) {
        longest = Math.max(longest, lengthFrom(next, steps + 1));
        if (longest > MAX_GROUP_DEPTH) break;
      }
      return longest + 1;
    });
  };
}

async function refuseBadNesting(
  { transaction, org }: Writing,
  records: Located<RecordOf<"group">>[],
): Promise<void> {
  const links = await transaction
    .selectFrom("memberships")
    .select(["group_id", "member"])
    .where("org", "=", org)
    .where("member", "like", "group:%")
    .where("present", "=", true)
    .execute();
  const inner = new Map<string, string[]>();
  const outer = new Map<string, string[]>();
  for (const { group_id, member } of links) {
    ensure(inner, `group:${group_id}`, () => []).push(member);
    ensure(outer, member, () => []).push(`group:${group_id}`);
  }
  const below = chainLengths(inner);
  const above = chainLengths(outer);
  const culprit = records.find(({ id }) => below(`group:${id}`) + above(`group:${id}`) - 1 > MAX_GROUP_DEPTH);
  if (culprit) {
    throw refuseField(
      culprit,
      "members",
      `groups must not contain themselves or nest more than ${MAX_GROUP_DEPTH} deep`,
    );
  }
}

export async function putGroups(
  writing: CatalogWriting,
  sent: Located<RecordOf<"group">>[],
): Promise<number> {
  if (sent.length === 0) return 0;
  const renamed = await editManaged(
    writing,
    "group",
    sent.map(({ id, name }) => ({
      key: id,
      apply: () => ({ id, name, deleted: false, managed_by: writing.manager }),
    })),
  );
  const skipped = skippedGroups(writing);
  const records = sent.filter(({ id }) => !skipped.has(id));
  const links = await replaceMembers(writing, new Map(records.map(({ id, members }) => [id, members])));
  if (links.some(({ member, present }) => present && member.startsWith("group:"))) {
    await refuseBadNesting(writing, records);
  }
  return new Set([...renamed.map(({ after }) => after.id), ...links.map(({ group_id }) => group_id)]).size;
}

/** Grants and restrictions that name the group stay, and then match nobody. */
export async function deleteGroup(writing: CatalogWriting, id: string): Promise<number> {
  const changes = await editManaged(writing, "group", [
    { key: id, apply: (stored) => stored && { ...stored, deleted: true } },
  ]);
  if (changes.length > 0) await replaceMembers(writing, new Map([[id, []]]));
  return changes.length;
}

function skippedGroups({ skipped }: CatalogWriting): Set<string> {
  return new Set(skipped.filter(({ kind }) => kind === "group").map(({ id }) => id));
}
