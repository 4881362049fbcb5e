import { sql } from "kysely";
import type { Writing } from "../../catalog/rows.ts";
import { erasedAmong } from "../../catalog/tombstones.ts";
import { Problem } from "../../platform/problem.ts";

declare module "../../platform/database/tables.ts" {
  interface Tables {
    imported_facts: { org: string; fact: string };
  }
}

/** One batch of an import, under the lock on the organisation's items. */
export interface Importing extends Writing {
  organisationId: string;
  space: string;
}

/**
 * The records whose facts no earlier import has brought. Each is applied once, so that importing again
 * does not bring back a deleted comment, or undo a reopening or an acceptance.
 */
export async function newlyImported<Entry>(
  { transaction, org }: Importing,
  records: Entry[],
  factOf: (record: Entry) => string,
): Promise<Entry[]> {
  const { rows } = await sql<{ fact: string }>`
    insert into imported_facts (org, fact) select ${org}, unnest(${records.map(factOf)}::text[])
    on conflict do nothing returning fact`.execute(transaction);
  const fresh = new Set(rows.map(({ fact }) => fact));
  return records.filter((record) => fresh.delete(factOf(record)));
}

/** An erased person's posts come in without an author. */
export async function authorsOf(importing: Importing, records: { author?: string | undefined }[]) {
  const erased = await erasedAmong(
    importing,
    records.flatMap(({ author }) => author ?? []),
  );
  return ({ author }: (typeof records)[number]): string | null =>
    author && !erased.has(author) ? author : null;
}

export interface StoredPost {
  id: string;
  question: string;
  number: number;
  space: string;
  merged_into: string | null;
  created_at: Date;
}

/** The posts that exist, by id. One that is in another space stops the import. */
export async function readPlaces(
  { transaction, org, space }: Importing,
  ids: string[],
): Promise<Map<string, StoredPost>> {
  // `limit 1` keeps each step an index lookup while the tables outgrow their statistics.
  const { rows } = await sql<StoredPost>`
    select post.*, (select space from items where org = ${org} and ref = 'question:' || question),
      (select merged_into from questions where org = ${org} and id = question)
    from unnest(${[...new Set(ids)]}::text[]) as wanted, lateral (
      select id, question, number, created_at from qa_posts where org = ${org} and id = wanted limit 1
    ) as post`.execute(transaction);
  const elsewhere = rows.find((row) => row.space !== space);
  if (elsewhere) throw clash(elsewhere.id, "is in another space");
  return new Map(rows.map((row) => [row.id, row]));
}

export function clash(id: string, how: string): Problem {
  return new Problem(
    409,
    `The post ${id} exists already and ${how}. A second source needs ids with a prefix of its own.`,
  );
}
