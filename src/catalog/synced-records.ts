import { sql } from "kysely";
import { anyOf, upsertRows } from "../platform/database/database.ts";
import type { CatalogWriting } from "./management.ts";
import type { RecordKind } from "./records.ts";
import type { Writing } from "./rows.ts";

declare module "../platform/database/tables.ts" {
  interface Tables {
    synced_records: {
      org: string;
      kind: RecordKind;
      id: string;
      round: number | null;
      deactivated_version: number | null;
    };
  }
}

/**
 * Shields records from the full sync that is running, even if they did not change. With `synced`, it also makes
 * them the sync's, which a later full sync may remove. It needs the lock of the records' scope.
 */
export async function markSent(
  { transaction, org, skipped }: CatalogWriting,
  kind: RecordKind,
  sent: { id: string }[],
  { synced = false } = {},
): Promise<void> {
  const ids = new Set(sent.map(({ id }) => id));
  for (const record of skipped) if (record.kind === kind) ids.delete(record.id);
  if (ids.size === 0) return;
  const round = sql`coalesce((select round from full_syncs where org = ${org}), 0)`;
  const statement = synced
    ? sql`insert into synced_records (org, kind, id, round)
        select ${org}, ${kind}, unnest(${[...ids]}::text[]), ${round}
        on conflict (org, kind, id) do update set round = excluded.round, deactivated_version = null
        where synced_records.round <> excluded.round`
    : sql`update synced_records set round = ${round}, deactivated_version = null
        where org = ${org} and kind = ${kind} and id = ${anyOf(ids)} and round <> ${round}`;
  await statement.execute(transaction);
}

/** For a person or a group that an identity provider provisions: it stays, whatever the wiki has. */
export function keepFromFullSyncs(
  { transaction, org }: Writing,
  kind: RecordKind,
  id: string,
): Promise<void> {
  const row = { org, kind, id, round: null, deactivated_version: null };
  return upsertRows(transaction, "synced_records", ["org", "kind", "id"], [row]);
}

export async function forgetSynced(
  { transaction, org }: Writing,
  kind: RecordKind,
  ids: string[],
): Promise<void> {
  await transaction
    .deleteFrom("synced_records")
    .where((where) => where.and({ org, kind }))
    .where("id", "=", anyOf(ids))
    .execute();
}

/** Someone whom only a full sync deactivated, and nothing has touched since, is active again once the wiki sends them. */
export async function withReturnersActive<Person extends { id: string; active?: boolean | null }>(
  { transaction, org }: Writing,
  people: Person[],
): Promise<Person[]> {
  if (people.length === 0) return people;
  const { rows } = await sql<{ id: string }>`
    select id from synced_records as synced
    where org = ${org} and kind = 'user' and id = ${anyOf(people.map(({ id }) => id))}
      and deactivated_version is not null
      and deactivated_version = (select version from people where org = ${org} and id = synced.id)`.execute(
    transaction,
  );
  const returning = new Set(rows.map(({ id }) => id));
  for (const { id, active } of people) if (active === false) returning.delete(id);
  return people.map((person) => (returning.has(person.id) ? { ...person, active: true } : person));
}
