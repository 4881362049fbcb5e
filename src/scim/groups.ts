import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import type { Filter } from "scim2-parse-filter";
import { z } from "zod";
import { changeMembers, nameGroups, putGroups } from "../catalog/groups.ts";
import type { CatalogWriting } from "../catalog/management.ts";
import { keepFromFullSyncs } from "../catalog/synced-records.ts";
import { erasedAmong } from "../catalog/tombstones.ts";
import { anyOf } from "../platform/database/database.ts";
import { id, listOf, text } from "../platform/fields.ts";
import { notFound, parseOrRefuse } from "../platform/problem.ts";
import { type Filterable, parseFilter } from "./filters.ts";
import type { Operation } from "./operations.ts";
import { caseless, isRecord, managedInFoyer, ScimProblem } from "./protocol.ts";
import type { Resource, ResourceType } from "./resource.ts";

const displayName = text(300);
const memberList = listOf(caseless({ value: id, type: z.string().toLowerCase().optional() }), 200_000);
const groupBody = caseless({ displayName, externalId: id.optional(), members: memberList.optional() });

type Member = z.infer<typeof memberList>[number];
type Group = z.infer<typeof groupBody>;

/** Providers seldom give a member's type. An unknown id is a person who has not arrived yet. */
async function subjectsOf(writing: CatalogWriting, members: Member[]): Promise<string[]> {
  const { transaction, org } = writing;
  const ids = members.map(({ value }) => value);
  const { rows } = await sql<{ id: string }>`
    select id from groups where org = ${org} and id = ${anyOf(ids)} and not deleted
      and not exists (select from people where org = ${org} and people.id = groups.id)`.execute(transaction);
  const onlyGroups = new Set(rows.map((row) => row.id));
  const erased = await erasedAmong(writing, ids);
  return members.flatMap(({ value, type }) => {
    if (type ? type === "group" : onlyGroups.has(value)) return `group:${value}`;
    return erased.has(value) ? [] : `user:${value}`;
  });
}

function liveGroups({ transaction, org }: CatalogWriting) {
  return transaction.selectFrom("groups").selectAll().where("org", "=", org).where("deleted", "=", false);
}

async function requireOwnGroup(writing: CatalogWriting, groupId: string): Promise<string> {
  const group = await liveGroups(writing).where("id", "=", groupId).executeTakeFirst();
  if (!group) throw notFound("group");
  if (group.managed_by !== writing.manager) throw managedInFoyer("group");
  return group.name;
}

async function put(
  writing: CatalogWriting,
  groupId: string,
  name: string,
  listed: Member[],
): Promise<number> {
  const members = await subjectsOf(writing, listed);
  const changed = await putGroups(writing, [{ kind: "group", id: groupId, name, members, path: "" }]);
  if (writing.skipped.length > 0) throw managedInFoyer("group");
  await keepFromFullSyncs(writing, "group", groupId);
  return changed;
}

function selectedBy(filter: Filter): Member[] {
  if (filter.op === "or") return filter.filters.flatMap(selectedBy);
  if (filter.op === "eq" && filter.attrPath.toLowerCase() === "value")
    return parseOrRefuse(memberList, [{ value: filter.compValue }], "path");
  throw new ScimProblem("invalidFilter", 'path: choose members as members[value eq "ID"].');
}

/** Touches only the members that are named, so that a change to a huge group stays small. */
async function patchMembers(writing: CatalogWriting, groupId: string, operation: Operation): Promise<number> {
  const { op, filter, part, value } = operation;
  if (part || (filter && op !== "remove"))
    throw new ScimProblem("mutability", "path: a member can be added or removed, but not changed.");
  if (op === "add" && value === undefined)
    throw new ScimProblem("invalidValue", "value: is needed to add members.");
  const members = filter
    ? selectedBy(parseFilter(filter))
    : parseOrRefuse(memberList, isRecord(value) ? [value] : (value ?? []), "value");

  if (op === "add")
    return changeMembers(writing, groupId, { add: await subjectsOf(writing, members), remove: [] });
  if (op === "replace" || (!filter && value === undefined))
    return put(writing, groupId, await requireOwnGroup(writing, groupId), members);
  const remove = members.flatMap(({ value, type }) =>
    type ? `${type === "group" ? type : "user"}:${value}` : [`user:${value}`, `group:${value}`],
  );
  return changeMembers(writing, groupId, { add: [], remove });
}

export const groups: ResourceType<Group> = {
  name: "Group",
  kind: "group",
  body: groupBody,
  maxBodyBytes: 16 * 2 ** 20,
  maxOperations: 1000,
  source: sql`(select * from groups where not deleted) as groups`,

  filterables(org) {
    const members = sql`from memberships where org = ${org} and present`;
    return new Map<string, Filterable>([
      ["id", { value: sql`id`, type: "exact" }],
      ["externalid", { value: sql`id`, type: "exact" }],
      ["displayname", { value: sql`name`, type: "caseless" }],
      [
        "members.value",
        {
          value: sql`(select min(member) ${members} and group_id = groups.id)`,
          type: "membership",
          equals: (wanted) =>
            sql`id in (select group_id ${members} and member = ${anyOf([`user:${wanted}`, `group:${wanted}`])})`,
        },
      ],
    ]);
  },

  async load(db, org, ids, wants) {
    const members = sql`, (
      select coalesce(json_agg(json_build_object(
        'value', substr(member, strpos(member, ':') + 1), 'type', initcap(split_part(member, ':', 1))
      ) order by member), '[]')
      from memberships where org = ${org} and group_id = groups.id and present) as members`;
    const { rows } = await sql<Resource>`
      select id, id as "externalId", name as "displayName" ${wants("members") ? members : sql``}
      from groups where org = ${org} and id = ${anyOf(ids)} and not deleted order by id`.execute(db);
    return rows;
  },

  // Never the name: a later group of that name would inherit this one's grants.
  idFor: ({ externalId }) => externalId ?? randomUUID(),

  async create(writing, groupId, { displayName, externalId, members = [] }) {
    // Without an externalId, only the name tells a retry from a new group.
    const same = externalId
      ? sql<boolean>`id = ${groupId}`
      : sql<boolean>`lower(name) = lower(${displayName})`;
    if (await liveGroups(writing).where(same).executeTakeFirst())
      throw new ScimProblem(
        "uniqueness",
        `${externalId ? "externalId" : "displayName"}: a group with it exists.`,
      );
    return put(writing, groupId, displayName, members);
  },

  async replace(writing, groupId, { displayName, members = [] }) {
    await requireOwnGroup(writing, groupId);
    return put(writing, groupId, displayName, members);
  },

  async patch(writing, groupId, operations) {
    await requireOwnGroup(writing, groupId);
    await keepFromFullSyncs(writing, "group", groupId);
    let changed = 0;
    for (const operation of operations) {
      const attribute = operation.attribute.toLowerCase();
      if (attribute === "members") changed += await patchMembers(writing, groupId, operation);
      if (attribute === "displayname") {
        const name = parseOrRefuse(
          displayName,
          operation.op === "remove" ? "" : operation.value,
          "displayName",
        );
        changed += (await nameGroups(writing, [{ id: groupId, name }])).length;
      }
    }
    return changed;
  },
};
