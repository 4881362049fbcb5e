import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import type { ItemRef } from "../../platform/item-ref.ts";
import type { DocumentRow } from "../tables.ts";

/** Of a question and its answers together, best answers first. */
const MAX_INDEXED_CHARACTERS = 1_000_000;

/** An item as it is now, beside what the index has of it. */
export interface Source {
  ref: ItemRef;
  present: boolean;
  title: string;
  space: string;
  topics: string[];
  created_at: string;
  content_stamp: number;
  accepted: boolean;
  closed: boolean;
  answers: number;
  best_score: number;
  bytes: number;
  indexed: DocumentRow | null;
}

/** Oldest first. `limit 1` keeps each step an index lookup, whatever the statistics say. */
export async function readSources(db: Db, org: string, refs: ItemRef[]): Promise<Source[]> {
  const { rows } = await sql<{ sources: Source[] }>`
    select coalesce(json_agg(source order by created_at, ref), '[]') as sources from (
      select item.*, coalesce(question.content_stamp, 0) as content_stamp,
        question.accepted_answer is not null as accepted, question.closed_at is not null as closed,
        coalesce(question.answer_count, 0) as answers,
        coalesce(posts.best_score, 0) as best_score, coalesce(posts.bytes, 0) as bytes,
        (select to_json(search_documents) from search_documents where org = ${org} and ref = item.ref) as indexed
      from unnest(${refs}::text[]) as wanted (ref)
      cross join lateral (
        select ref, kind, status = 'current' and not deleted as present, title, space, topics, created_at
        from items where org = ${org} and ref = wanted.ref limit 1
      ) as item
      left join lateral (
        select * from questions where item.kind = 'question' and org = ${org} and id = substr(item.ref, 10) limit 1
      ) as question on true
      left join lateral (
        select max(up - down) filter (where number > 0) as best_score, sum(octet_length(body)) as bytes
        from qa_posts where org = ${org} and qa_posts.question = question.id and not deleted
      ) as posts on true
    ) as source`.execute(db);
  return rows[0]?.sources ?? [];
}

/** The bodies of each question and its best answers, by the question's id. */
export async function readBodies(
  db: Db,
  org: string,
  questions: string[],
  maxCharacters = MAX_INDEXED_CHARACTERS,
): Promise<Map<string, string>> {
  if (questions.length === 0) return new Map();
  const { rows } = await sql<{ id: string; text: string | null }>`
    select id, (
      select left(string_agg(body, e'\n\n' order by place), ${maxCharacters}) from (
        select body, row_number() over best as place, sum(octet_length(body)) over best - octet_length(body) as before
        from qa_posts where org = ${org} and question = wanted.id and not deleted
        window best as (order by number > 0, up - down desc, number)
      ) as posts where before < ${maxCharacters * 3}
    ) as text from unnest(${questions}::text[]) as wanted (id)`.execute(db);
  return new Map(rows.map(({ id, text }) => [id, text ?? ""]));
}
