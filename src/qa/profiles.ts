import { sql } from "kysely";
import { z } from "zod";
import type { AsPerson } from "../permissions/permissions.ts";
import { id, type Named, named } from "../platform/fields.ts";
import { cutPage, type Page, type Paging, readCursor } from "../platform/keyset.ts";
import { notFound } from "../platform/problem.ts";
import { kindOf, POST_KINDS, type PostKind } from "./posts.ts";
import type { Qa } from "./qa.ts";
import type { LedgerReason } from "./tables.ts";
import {
  EXCERPT_LENGTH,
  isLiveIn,
  isOlderThan,
  linkTo,
  openQuestions,
  questionLink,
  showVisible,
} from "./visible-rows.ts";

/** The counts are of what the viewer may see. */
export const profileSchema = named.extend({
  reputation: z.number(),
  questions: z.number(),
  answers: z.number(),
});
export type Profile = z.infer<typeof profileSchema>;

const postLink = z.object({ id, kind: z.enum(POST_KINDS), question: questionLink });

export const ledgerLine = z.object({
  reason: z.enum(["upvote", "downvote", "accepted"]),
  count: z.number(),
  points: z.number(),
  changedAt: z.iso.datetime(),
  /** Null when the viewer may not see it. */
  post: postLink.nullable(),
});
export type LedgerLine = z.infer<typeof ledgerLine>;

export const writtenPost = postLink.extend({
  excerpt: z.string(),
  score: z.number(),
  createdAt: z.iso.datetime(),
});
export type WrittenPost = z.infer<typeof writtenPost>;

function visiblePostsOf({ org, viewer }: AsPerson, person: string) {
  return sql`qa_posts
    where org = ${org} and author = ${person} and not deleted and ${isLiveIn(org, "question", viewer.spacesAs("reader"))}`;
}

/** A guest knows only of people whose posts they can read. */
export async function requirePerson({ db }: Qa, caller: AsPerson, id: string): Promise<Named> {
  const { guest, id: self } = caller.viewer.person;
  const isKnown = guest && id !== self ? sql`exists (select from ${visiblePostsOf(caller, id)})` : sql`true`;
  const { rows } = await sql<Named>`
    select id, name from people where org = ${caller.org} and id = ${id} and not deleted and ${isKnown}`.execute(
    db,
  );
  if (!rows[0]) throw notFound("person");
  return rows[0];
}

export async function readProfile(qa: Qa, caller: AsPerson, id: string): Promise<Profile> {
  const person = await requirePerson(qa, caller, id);
  const { rows } = await sql<Pick<Profile, "questions" | "answers">>`
    select count(*) filter (where number = 0)::integer as questions, count(*) filter (where number > 0)::integer as answers
    from ${visiblePostsOf(caller, id)}`.execute(qa.db);
  return {
    ...person,
    reputation: await qa.reputationOf(caller.org, id),
    questions: 0,
    answers: 0,
    ...rows[0],
  };
}

interface LedgerRow {
  position: number;
  post: string;
  number: number;
  /** After any merge. */
  question: string;
  reason: LedgerReason;
  count: number;
  points: number;
  changed_at: Date;
}

/** The lines add up to the person's reputation, unless that would be below 0. The latest to appear comes first. */
export async function readLedger(
  qa: Qa,
  caller: AsPerson,
  id: string,
  { limit, cursor }: Paging,
): Promise<Page<LedgerLine>> {
  await requirePerson(qa, caller, id);
  const { rows } = await sql<LedgerRow>`
    select position, post, reason, count, points, changed_at, place.*
    from reputation_ledger, lateral (
      select number, coalesce((select merged_into from questions where org = ${caller.org} and id = question), question) as question
      from qa_posts where org = ${caller.org} and id = post limit 1
    ) as place
    where org = ${caller.org} and person = ${id} and position < ${readCursor(cursor)?.[0] ?? Number.MAX_SAFE_INTEGER}
    order by position desc limit ${limit + 1}`.execute(qa.db);
  const { items, next } = cutPage(rows, limit, ({ position }) => [position, ""]);
  const opened = await openQuestions(caller, items);
  return {
    items: items.map(({ post, number, question, reason, count, points, changed_at }) => {
      const item = opened.get(question);
      const kind: PostKind = number === 0 ? "question" : "answer";
      const link = item ? { id: post, kind, question: linkTo(item) } : null;
      return { reason, count, points, changedAt: changed_at.toISOString(), post: link };
    }),
    next,
  };
}

/** A person's questions and answers, newest first. */
export async function listWritten(
  qa: Qa,
  caller: AsPerson,
  id: string,
  { limit, cursor }: Paging,
): Promise<Page<WrittenPost>> {
  await requirePerson(qa, caller, id);
  const { rows } = await sql<{
    id: string;
    question: string;
    excerpt: string;
    score: number;
    created_at: Date;
  }>`
    select id, question, left(body, ${EXCERPT_LENGTH}) as excerpt, up - down as score, created_at
    from ${visiblePostsOf(caller, id)} and ${isOlderThan(cursor, "created_at", "id")}
    order by created_at desc, id desc limit ${limit + 1}`.execute(qa.db);
  const page = cutPage(rows, limit, (row) => [row.created_at.getTime(), row.id]);
  return showVisible(caller, page, ({ id, excerpt, score, created_at }, question) => ({
    id,
    kind: kindOf(id, question.id),
    question: linkTo(question),
    excerpt,
    score,
    createdAt: created_at.toISOString(),
  }));
}
