import { type RawBuilder, sql } from "kysely";
import { z } from "zod";
import type { AsPerson } from "../permissions/permissions.ts";
import { requireRole } from "../permissions/visible.ts";
import { inSpaces } from "../platform/database/database.ts";
import { author, id, named } from "../platform/fields.ts";
import { cutPage, type Page, type Paging } from "../platform/keyset.ts";
import type { Qa } from "./qa.ts";
import { presentNames } from "./topic-aliases.ts";
import { isOlderThan, linkTo, questionLink, showVisible } from "./visible-rows.ts";

export const questionSummary = questionLink.extend({
  space: named,
  author,
  topics: z.array(id),
  score: z.number(),
  answerCount: z.number(),
  acceptedAnswer: id.nullable(),
  closed: z.boolean(),
  createdAt: z.iso.datetime(),
  activeAt: z.iso.datetime(),
});
export type QuestionSummary = z.infer<typeof questionSummary>;

export interface QuestionFilter extends Paging {
  /** A question must have them all. */
  topics?: string[] | undefined;
  space?: string | undefined;
  /** Open questions that have no answer. */
  unanswered?: boolean | undefined;
}

interface Row {
  question: string;
  /** Orders the questions of one millisecond. */
  tie: string;
  created_at: Date;
  active_at: Date;
  score: number;
  answer_count: number;
  accepted_answer: string | null;
  closed: boolean;
}

function withTopics(org: string, [first, ...others]: string[]): RawBuilder<unknown> {
  const hasOthers = others.map(
    (topic) => sql`and exists (
      select from question_topics where org = ${org} and question = tagged.question and topic = ${topic})`,
  );
  return sql`
    select question, question as tie, space, created_at from question_topics as tagged
    where org = ${org} and topic = ${first} ${sql.join(hasOthers, sql` `)}`;
}

/** Newest first. */
export async function listQuestions(
  { db }: Qa,
  caller: AsPerson,
  { topics = [], space, unanswered, limit, cursor }: QuestionFilter,
): Promise<Page<QuestionSummary>> {
  const { org, viewer } = caller;
  if (space) requireRole(caller, "reader", space);
  const source =
    topics.length > 0
      ? withTopics(org, await presentNames(db, org, topics))
      : sql`
        select substr(ref, 10) as question, ref as tie, space, created_at from items
        where org = ${org} and kind = 'question' and status = 'current' and not deleted`;
  const { rows } = await sql<Row>`
    select question, tie, created_at, state.*,
      (select up - down from qa_posts where org = ${org} and id = listed.question) as score
    from (${source}) as listed, lateral (
      select active_at, answer_count, accepted_answer, closed_at is not null as closed from questions
      where org = ${org} and id = listed.question limit 1
    ) as state
    where ${inSpaces(space ? [space] : viewer.spacesAs("reader"))} and ${isOlderThan(cursor, "created_at", "tie")}
      and ${unanswered ? sql`answer_count = 0 and not closed` : sql`true`}
    order by created_at desc, tie desc limit ${limit + 1}`.execute(db);

  const page = cutPage(rows, limit, (row) => [row.created_at.getTime(), row.tie]);
  return showVisible(caller, page, (row, item) => ({
    ...linkTo(item),
    space: item.space,
    author: item.author,
    topics: item.topics,
    score: row.score,
    answerCount: row.answer_count,
    acceptedAnswer: row.accepted_answer,
    closed: row.closed,
    createdAt: row.created_at.toISOString(),
    activeAt: row.active_at.toISOString(),
  }));
}
