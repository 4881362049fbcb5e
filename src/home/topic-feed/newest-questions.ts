import { type RawBuilder, sql } from "kysely";
import type { AsPerson } from "../../permissions/permissions.ts";
import { type Db, inSpaces } from "../../platform/database/database.ts";

/** How many of each topic's questions are merged, unless the filters leave too few. */
export const FIRST_DEPTH = 50;
/** A list is the best of this many of the topic's newest questions. */
const RECENT = 1000;

/** What an open question is ranked by. `votes` are the up-votes and down-votes of each answer that has an up-vote. */
export type OpenQuestion = [
  id: string,
  answers: number,
  activeAt: number,
  votes: [up: number, down: number][] | null,
  topics: string[] | null,
];

/** One JSON value, which is several times quicker to receive than rows. `newest` has the columns `id` and `topics`. */
function openAmong(org: string, newest: RawBuilder<unknown>): RawBuilder<unknown> {
  return sql`
    select coalesce(json_agg(json_build_array(id, answer_count, (date_part('epoch', active_at) * 1000)::bigint, (
      select json_agg(array[up, down]) from qa_posts
      where answer_count > 0 and org = ${org} and qa_posts.question = newest.id and number > 0 and up > 0 and not deleted
    ), topics)), '[]') as questions
    from (${newest}) as newest, lateral (
      select answer_count, active_at from questions where org = ${org} and id = newest.id and closed_at is null limit 1
    ) as question`;
}

/** For each topic, its newest questions. The empty name stands for the whole organisation. */
export async function readNewestOfEach(db: Db, org: string, topics: string[]): Promise<OpenQuestion[][]> {
  const newest = sql`
    (select substr(ref, 10) as id, null as topics from items
      where wanted = '' and org = ${org} and kind = 'question' and status = 'current' and not deleted
      order by created_at desc, ref desc limit ${RECENT})
    union all
    (select question, null from question_topics where org = ${org} and topic = wanted
      order by created_at desc, question desc limit ${RECENT})`;
  const { rows } = await sql<{ questions: OpenQuestion[] }>`
    select (${openAmong(org, newest)})
    from unnest(${topics}::text[]) with ordinality as topic (wanted, place) order by place`.execute(db);
  return rows.map(({ questions }) => questions);
}

/** The newest in the person's spaces of all the topics together, each with those of the topics that it has. */
export async function readNewestAcross(
  db: Db,
  { org, viewer }: AsPerson,
  topics: string[],
): Promise<OpenQuestion[]> {
  // `is true` keeps the spaces a filter on the index by time, which can stop early.
  const newest = sql`
    select question as id, array_agg(wanted) as topics from (
      select wanted, tagged.* from unnest(${topics}::text[]) as wanted, lateral (
        select question, created_at from question_topics
        where org = ${org} and topic = wanted and (${inSpaces(viewer.spacesAs("reader"))}) is true
        order by created_at desc, question desc limit ${FIRST_DEPTH}
      ) as tagged
      order by created_at desc, question desc limit ${RECENT}
    ) as newest group by question`;
  const { rows } = await sql<{ questions: OpenQuestion[] }>`${openAmong(org, newest)}`.execute(db);
  return rows[0]?.questions ?? [];
}
