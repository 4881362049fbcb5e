import { type RawBuilder, sql } from "kysely";
import { z } from "zod";
import type { Db } from "../platform/database/database.ts";
import { pagingQuery } from "../platform/fields.ts";
import { invalid } from "../platform/problem.ts";

const storable = z.string().regex(/^[^\0\p{Cs}]*$/u, "must not hold NUL or broken Unicode");

export const searchQuery = pagingQuery.extend({ q: storable.trim().max(200).optional() });
export type Search = z.infer<typeof searchQuery>;

export interface Listed<Item> {
  items: Item[];
  next: string | null;
}

/** A cursor is the sort key of the last row shown, so a list that changes meanwhile repeats nothing. */
export function readCursor<Key>(cursor: string | undefined, key: z.ZodType<Key>): Key | undefined {
  if (!cursor) return undefined;
  try {
    return key.parse(JSON.parse(Buffer.from(cursor, "base64url").toString()));
  } catch {
    throw invalid({ field: "cursor", message: "must be the `next` of an earlier answer" });
  }
}

/** `rows` holds one more than the limit if there is another page. */
export function toPage<Row>(rows: Row[], limit: number, keyOf: (row: Row) => unknown): Listed<Row> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    items: rows.slice(0, limit),
    next: last ? Buffer.from(JSON.stringify(keyOf(last))).toString("base64url") : null,
  };
}

/** Whether any of the columns holds the text, whatever its case. No character is a wildcard. */
export function containing(text: string | undefined, columns: string[]): RawBuilder<boolean> {
  if (!text) return sql`true`;
  const tests = columns.map(
    (column) => sql`strpos(lower(${sql.id(column)} collate "default"), lower(${text})) > 0`,
  );
  return sql`(${sql.join(tests, sql` or `)})`;
}

interface Source {
  /** A query with the columns `id` and `name`, among others. */
  rows: RawBuilder<unknown>;
  searched?: string[];
}

// The same expression as the index people_by_name.
const SORT_KEY = sql`lower(name) collate "C"`;

export async function listByName<Row extends { id: string }>(
  db: Db,
  { rows: source, searched = ["name", "id"] }: Source,
  { q, limit, cursor }: Search,
): Promise<Listed<Row>> {
  const after = readCursor(cursor, z.tuple([storable, storable]));
  const { rows } = await sql<Row & { sort_key: string }>`
    select *, ${SORT_KEY} as sort_key from (${source}) as listed
    where ${containing(q, searched)} and ${after ? sql`(${SORT_KEY}, id) > (${after[0]}, ${after[1]})` : sql`true`}
    order by ${SORT_KEY}, id limit ${limit + 1}`.execute(db);
  const { items, next } = toPage(rows, limit, ({ sort_key, id }) => [sort_key, id]);
  return { items: items.map(({ sort_key, ...row }) => row as unknown as Row), next };
}
