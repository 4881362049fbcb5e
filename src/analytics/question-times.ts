import { type RawBuilder, sql } from "kysely";

/** A table of the organisation's live questions, each with the hours until its first answer, or null. */
export function questionsOf(org: string): RawBuilder<unknown> {
  return sql`(
    select questions.id, title, space, created_at, to_char(created_at at time zone 'UTC', 'YYYY-MM-DD') as day,
      answer_count, accepted_answer, closed_at, first_answer.hours
    from items join questions on questions.org = ${org} and questions.id = substr(ref, 10), lateral (
      -- A merge can bring in an answer that is older than the question.
      select extract(epoch from min(greatest(post.created_at, items.created_at)) - items.created_at)::float8 / 3600 as hours
      from qa_posts as post where post.org = ${org} and question = questions.id and number > 0 and not post.deleted
    ) as first_answer
    where items.org = ${org} and kind = 'question' and status = 'current' and not deleted
  ) as asked`;
}
