import { type RawBuilder, sql } from "kysely";
import { z } from "zod";
import type { Db } from "../platform/database/database.ts";
import { pagingQuery, storableText } from "../platform/fields.ts";
import { cutPage, type Page, readCursorAs } from "../platform/keyset.ts";

export const searchQuery = pagingQuery.extend({ q: storableText(200).trim().optional() });
export type Search = z.infer<typeof searchQuery>;

/** Whether any of the columns holds the text, whatever its case. No character is a wildcard. */
function containing(text: string | undefined, columns: string[]): RawBuilder<boolean> {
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

/** In a search, exact matches come first and then names that begin so: "IT" must not drown among the Smiths. */
function sortKey(q: string | undefined, searched: string[]): RawBuilder<string> {
  // The same expression as the index people_by_name.
  if (!q) return sql`lower(name) collate "C"`;
  const columns = sql.join(searched.map((column) => sql`lower(${sql.id(column)} collate "default")`));
  return sql`(case when lower(${q}) in (${columns}) then '0' when starts_with(lower(name), lower(${q})) then '1' else '2' end
    || lower(name)) collate "C"`;
}

export async function listByName<Row extends { id: string }>(
  db: Db,
  { rows: source, searched = ["name", "id"] }: Source,
  { q, limit, cursor }: Search,
): Promise<Page<Row>> {
  const after = readCursorAs(cursor, z.tuple([storableText(1000), storableText(500)]));
  const key = sortKey(q, searched);
  const { rows } = await sql<Row & { sort_key: string }>`
    select *, ${key} as sort_key from (${source}) as listed
    where ${containing(q, searched)} and ${after ? sql`(${key}, id) > (${after[0]}, ${after[1]})` : sql`true`}
    order by ${key}, id limit ${limit + 1}`.execute(db);
  const { items, next } = cutPage(rows, limit, ({ sort_key, id }) => [sort_key, id]);
  return { items: items.map(({ sort_key, ...row }) => row as unknown as Row), next };
}
