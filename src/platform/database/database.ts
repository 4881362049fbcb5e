import { type Kysely, type RawBuilder, sql } from "kysely";
import type { Session } from "./session.ts";
import type { Tables } from "./tables.ts";

/** The pool, or a transaction. */
export type Db = Kysely<Tables>;

export interface Statement {
  name: string;
  text: string;
  /** It may wait for locks, and so must stay off the connections that check permissions. */
  mayWait?: boolean;
  /** It writes nothing and reads no clock, so its answer holds until something else runs. */
  isRepeatable?: boolean;
}

export interface Database {
  db: Db;
  /** Runs a named statement that is planned once per connection: for the queries of every request. */
  runPrepared<Row>(statement: Statement, values: unknown[]): Promise<Row[]>;
  openSession(): Promise<Session>;
  close(): Promise<void>;
}

/** SQLSTATE classes that describe the server's condition and not the statement. */
export const OUTAGE_CODE = /^(08|25006|25P03|40|53|55P03|57|58)/;

/** Raises the time for which a server lets this transaction stand idle. The embedded database has no such limit. */
export async function allowLongPauses(transaction: Db): Promise<void> {
  const limit = "idle_in_transaction_session_timeout";
  await sql`select set_config(${limit}, '1min', true) where current_setting(${limit}) <> '0'`.execute(
    transaction,
  );
}

/** Goes through text, because the two drivers disagree on how to encode a JSON parameter. */
export function jsonb<Value>(value: Value): RawBuilder<Value> {
  return sql`${JSON.stringify(value)}::text::jsonb`;
}

/** One parameter, however long the list is. */
export function anyOf<Value extends string>(values: Iterable<Value>): RawBuilder<Value> {
  return sql`any(${[...values]}::text[])`;
}

const FEW_IDS = 100;

/**
 * A test against ids that may number thousands, such as a person's spaces. A few may lead into an index. Many are
 * only a filter, sent as one text: the planner would weigh each entry of an array, which takes longer than most queries.
 */
export function isAmong(value: RawBuilder<unknown>, ids: readonly string[]): RawBuilder<boolean> {
  if (ids.length <= FEW_IDS) return sql`${value} = ${anyOf(ids)}`;
  // An id holds no line break.
  return sql`(${value} in (select string_to_table(${ids.join("\n")}, e'\n'))) is true`;
}

export const inSpaces = (spaces: readonly string[]): RawBuilder<boolean> => isAmong(sql`space`, spaces);

/** Writes whole rows in one statement with one parameter, replacing those that have the same key. */
export async function upsertRows<Table extends keyof Tables>(
  db: Db,
  table: Table,
  key: (keyof Tables[Table] & string)[],
  rows: object[],
): Promise<void> {
  if (!rows[0]) return;
  const columns = Object.keys(rows[0]).map((column) => sql.id(column));
  // Setting a key column, even to itself, would make the write wait for everyone who only holds the row in place.
  const changing = Object.keys(rows[0])
    .filter((column) => !(key as string[]).includes(column))
    .map((column) => sql.id(column));
  await sql`
    insert into ${sql.id(table)} (${sql.join(columns)})
    select ${sql.join(columns)} from jsonb_populate_recordset(null::${sql.id(table)}, ${jsonb(rows)})
    on conflict (${sql.join(key.map((column) => sql.id(column)))})
    do update set ${sql.join(changing.map((column) => sql`${column} = excluded.${column}`))}
  `.execute(db);
}
