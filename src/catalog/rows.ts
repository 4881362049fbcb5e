import { isDeepStrictEqual } from "node:util";
import { type Selectable, sql } from "kysely";
import { anyOf, type Db, upsertRows } from "../platform/database/database.ts";
import type { Tables } from "../platform/database/tables.ts";
import { invalid, type Problem } from "../platform/problem.ts";
import { announceItems } from "./item-announcements.ts";

/** A write in progress, under the lock of its scope. */
export interface Writing {
  transaction: Db;
  org: string;
  version: number;
  now: Date;
}

/** A record with the path that names it in a refusal, such as `records[3].` */
export type Located<Record> = Record & { path: string };

export function refuseField(record: { path: string }, field: string, message: string): Problem {
  return invalid({ field: `${record.path}${field}`, message });
}

const KEY_COLUMN = { people: "id", groups: "id", spaces: "id", items: "ref" } as const;
type CatalogTable = keyof typeof KEY_COLUMN;

export type Row<Table extends CatalogTable> = Omit<Selectable<Tables[Table]>, "org" | "version" | "kind">;

export interface Edit<Table extends CatalogTable> {
  key: string;
  /** The row as it should be, or nothing to leave it alone. */
  apply(stored: Row<Table> | undefined): Row<Table> | undefined;
}

export interface Change<Table extends CatalogTable> {
  before: Row<Table> | undefined;
  after: Row<Table>;
}

/** Applies the edits in order and writes only the rows that end up different, so a repeated sync changes nothing. */
export async function editRows<Table extends CatalogTable>(
  { transaction, org, version }: Writing,
  table: Table,
  edits: Edit<Table>[],
): Promise<Change<Table>[]> {
  if (edits.length === 0) return [];
  const column = KEY_COLUMN[table];
  const { rows } = await sql<Record<string, unknown>>`
    select * from ${sql.id(table)} where org = ${org} and ${sql.id(column)} = ${anyOf(edits.map(({ key }) => key))}
  `.execute(transaction);
  const stored = new Map(
    rows.map(({ org, version, kind, lower_name, lower_id, lower_email, ...row }) => [
      row[column],
      row as Row<Table>,
    ]),
  );

  const edited = new Map<string, Row<Table>>();
  for (const { key, apply } of edits) {
    const row = apply(edited.get(key) ?? stored.get(key));
    if (row) edited.set(key, row);
  }
  const changes = [...edited]
    .map(([key, after]) => ({ before: stored.get(key), after }))
    .filter(({ before, after }) => !isDeepStrictEqual(before, after));
  const written = changes.map(({ after }) => ({ ...after, org, version }));
  await upsertRows(transaction, table, ["org", column] as (keyof Tables[Table] & string)[], written);
  if (table === "items") {
    const refs = changes.map(({ after }) => (after as Row<"items">).ref);
    await announceItems(transaction, org, refs);
  }
  return changes;
}

/** An omitted field keeps its stored value, and `null` brings back the default. */
export function keepOrSet<Value>(
  given: Value | null | undefined,
  stored: Value | undefined,
  fallback: Value,
): Value {
  return (given === undefined ? stored : given) ?? fallback;
}

/** The row of a new question or post, which has no parent and no restriction of its own. */
export function writtenItem(
  fields: Pick<Row<"items">, "ref" | "title" | "url" | "space" | "author" | "topics">,
  at: Date,
): Row<"items"> {
  return {
    ...fields,
    parent: null,
    restricted_to: null,
    status: "current",
    deleted: false,
    created_at: at,
    updated_at: at,
    published_at: null,
  };
}
