import { type RawBuilder, sql } from "kysely";
import { z } from "zod";
import type { Db } from "../platform/database/database.ts";
import { pagingQuery, storableText } from "../platform/fields.ts";
import { cutPage, type Page, readCursorAs } from "../platform/keyset.ts";

export const searchQuery = pagingQuery.extend({ q: storableText(200).trim().optional() });
export type Search = z.infer<typeof searchQuery>;

/** The texts by which a row is sorted and found, in lower case. */
interface Terms {
  name: RawBuilder<unknown>;
  others: RawBuilder<unknown>[];
}

export const lowered = (text: RawBuilder<unknown>) => sql`lower(${text} collate "default") collate "C"`;

const NAME_AND_ID: Terms = { name: lowered(sql`name`), others: [lowered(sql`id`)] };
/** The table `people` has them ready. */
export const PERSON_TERMS: Terms = { name: sql`lower_name`, others: [sql`lower_id`] };

export interface Source {
  /** A select list with `id` among its names. */
  columns: RawBuilder<unknown>;
  /** The rest of the query after `from`, up to the end of its `where` clause. */
  from: RawBuilder<unknown>;
  terms?: Terms;
}

/** In a search, exact matches come first and then names that begin so: "IT" must not drown among the Smiths. */
function matching({ columns, from, terms: { name, others } = NAME_AND_ID }: Source, q: string | undefined) {
  if (!q) return sql`select ${columns}, ${name} as sort_key from ${from}`;
  const [wanted, terms] = [sql`lower(${q})`, [name, ...others]];
  const holdsIt = terms.map((term) => sql`strpos(${term}, ${wanted}) > 0`);
  return sql`
    select ${columns}, case when ${wanted} in (${sql.join(terms)}) then '0'
      when starts_with(${name}, ${wanted}) then '1' else '2' end || ${name} as sort_key
    from ${from} and (${sql.join(holdsIt, sql` or `)})`;
}

/** As the collation "C" has it, which JavaScript's own order of texts does not. */
const byBytes = (a: string, b: string): number => Buffer.compare(Buffer.from(a), Buffer.from(b));

/** Sources are read side by side, and one with an index by name reads a page and no more. */
export async function listByName<Row extends { id: string }>(
  db: Db,
  sources: Source[],
  { q, limit, cursor }: Search,
): Promise<Page<Row>> {
  const after = readCursorAs(cursor, z.tuple([storableText(1000), storableText(500)]));
  const isAfter = after ? sql`(sort_key, id) > (${after[0]}, ${after[1]})` : sql`true`;
  const parts = await Promise.all(
    sources.map((source) =>
      sql<Row & { sort_key: string }>`
        select * from (${matching(source, q)}) as listed where ${isAfter}
        order by sort_key, id limit ${limit + 1}`.execute(db),
    ),
  );
  const rows = parts
    .flatMap(({ rows }) => rows)
    .sort((a, b) => byBytes(a.sort_key, b.sort_key) || byBytes(a.id, b.id));
  const { items, next } = cutPage(rows, limit, ({ sort_key, id }) => [sort_key, id]);
  return { items: items.map(({ sort_key, ...row }) => row as unknown as Row), next };
}
