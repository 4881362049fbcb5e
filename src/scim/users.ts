import { sql } from "kysely";
import type { CatalogWriting } from "../catalog/management.ts";
import { putPeople } from "../catalog/people.ts";
import { keepFromFullSyncs } from "../catalog/synced-records.ts";
import { anyOf, type Db, upsertRows } from "../platform/database/database.ts";
import { id as idField } from "../platform/fields.ts";
import { DEFAULT_BODY_BYTES } from "../platform/http/route.ts";
import { notFound, parseOrRefuse } from "../platform/problem.ts";
import type { DataSubject } from "../privacy/personal-data.ts";
import type { Condition, Filterable } from "./filters.ts";
import { managedInFoyer, ScimProblem } from "./protocol.ts";
import type { ResourceType } from "./resource.ts";
import { emailOf, nameOf, patchUser, type UserAttributes, userBody } from "./user-attributes.ts";

declare module "../platform/database/tables.ts" {
  interface Tables {
    scim_users: { org: string; id: string; user_name: string; attributes: Partial<UserAttributes> };
  }
}

// People whom the wiki sent are users too, so that a provider can find them and take them on.
const source = sql`people left join scim_users using (org, id)`;
const userName = sql`coalesce(user_name, email, id)`;

const hasUserName = (org: string, wanted: string): Condition => sql`
  lower(${userName}) = lower(${wanted}) and id = any(array(
    select id from scim_users where org = ${org} and lower(user_name) = lower(${wanted})
    union all select id from people where org = ${org} and lower(email) = lower(${wanted})
    union all select ${wanted}::text))`;

interface UserRow {
  id: string;
  name: string;
  email: string | null;
  active: boolean;
  userName: string;
  attributes: Partial<UserAttributes> | null;
}

async function readRows(db: Db, org: string, ids: string[]): Promise<UserRow[]> {
  const { rows } = await sql<UserRow>`
    select id, name, email, active, attributes, ${userName} as "userName" from ${source}
    where org = ${org} and id = ${anyOf(ids)} order by id`.execute(db);
  return rows;
}

async function requireRow({ transaction, org }: CatalogWriting, id: string): Promise<UserRow> {
  const [row] = await readRows(transaction, org, [id]);
  if (!row) throw notFound("user");
  return row;
}

/** The person's record has the last word, as the wiki or an admin may have changed it since. */
function attributesOf({ id, name, email, active, userName, attributes }: UserRow): UserAttributes {
  const said = attributes ?? {};
  const emails = email ? [{ value: email, type: "work" as const, primary: true }] : undefined;
  return {
    ...said,
    userName,
    externalId: id,
    active,
    displayName: (nameOf(said) ?? userName) === name ? said.displayName : name,
    emails: emailOf(said) === email ? said.emails : emails,
  };
}

const isGuest = (user: Partial<UserAttributes> | null | undefined) =>
  user?.userType?.toLowerCase() === "guest";

async function save(
  writing: CatalogWriting,
  id: string,
  user: UserAttributes,
  stored?: UserRow,
): Promise<number> {
  const { transaction, org, skipped } = writing;
  const { userName, externalId = id, active, ...attributes } = user;
  // A clash of names must not keep a leaver signed in, so their deactivation goes ahead alone.
  async function refuse(problem: Error): Promise<number> {
    if (active !== false || !stored?.active) throw problem;
    return putPeople(writing, [{ id, name: stored.name, active }]);
  }

  if (externalId !== id) {
    return refuse(
      new ScimProblem("mutability", `externalId: is the person's id, "${id}", and cannot change.`),
    );
  }
  if (!stored?.attributes || userName !== stored.userName) {
    const taken = await sql`
      select from ${source} where org = ${org} and id <> ${id} and ${hasUserName(org, userName)}`.execute(
      transaction,
    );
    if (taken.rows.length > 0)
      return refuse(new ScimProblem("uniqueness", "userName: another person has it."));
  }
  // The wiki may have made someone a guest, and only the provider's own word on it is taken back.
  const guest = isGuest(user) || (isGuest(stored?.attributes) ? false : undefined);
  const name = nameOf(user) ?? userName;
  const changed = await putPeople(writing, [{ id, name, email: emailOf(user), active, guest }]);
  if (skipped.length === 0) {
    await upsertRows(
      transaction,
      "scim_users",
      ["org", "id"],
      [{ org, id, user_name: userName, attributes }],
    );
    await keepFromFullSyncs(writing, "user", id);
  } else if (!stored || active !== false) throw managedInFoyer("person");
  return changed;
}

export const users: ResourceType<UserAttributes> = {
  name: "User",
  kind: "user",
  body: userBody,
  maxBodyBytes: DEFAULT_BODY_BYTES,
  maxOperations: 100,
  source,

  filterables: (org) =>
    new Map<string, Filterable>([
      ["id", { value: sql`id`, type: "exact" }],
      ["externalid", { value: sql`id`, type: "exact" }],
      ["username", { value: userName, type: "caseless", equals: (wanted) => hasUserName(org, wanted) }],
      ["displayname", { value: sql`lower_name collate "default"`, type: "lowered" }],
      ["name.givenname", { value: sql`attributes #>> '{name,givenName}'`, type: "caseless" }],
      ["name.familyname", { value: sql`attributes #>> '{name,familyName}'`, type: "caseless" }],
      ["emails.value", { value: sql`email`, type: "caseless" }],
      // The one address that Foyer uses counts as the one for work.
      ["emails.type", { value: sql`case when email is not null then 'work' end`, type: "caseless" }],
      ["usertype", { value: sql`attributes ->> 'userType'`, type: "caseless" }],
      ["active", { value: sql`active`, type: "boolean" }],
    ]),

  load: async (db, org, ids) =>
    (await readRows(db, org, ids)).map((row) => ({
      id: row.id,
      ...attributesOf(row),
      displayName: row.name,
    })),

  idFor: ({ externalId, userName }) => externalId ?? parseOrRefuse(idField, userName, "userName"),

  async create(writing, id, user) {
    const [stored] = await readRows(writing.transaction, writing.org, [id]);
    if (stored?.attributes) throw new ScimProblem("uniqueness", "externalId: a user with it exists.");
    if (!stored) return save(writing, id, user);
    const { emails, displayName } = attributesOf(stored);
    return save(writing, id, { emails, ...(!nameOf(user) && { displayName }), ...user }, stored);
  },

  replace: async (writing, id, user) => save(writing, id, user, await requireRow(writing, id)),

  async patch(writing, id, operations) {
    const stored = await requireRow(writing, id);
    return save(writing, id, await patchUser(attributesOf(stored), operations), stored);
  },
};

export async function exportScimUser(db: Db, { org, person }: DataSubject): Promise<Record<string, unknown>> {
  const [row] = await readRows(db, org, [person]);
  return row?.attributes ? { directory: { userName: row.userName, ...row.attributes } } : {};
}
