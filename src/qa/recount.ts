import { sql } from "kysely";
import { anyOf, type Db } from "../platform/database/database.ts";
import { announceQuestions, lockQuestions } from "./question-rows.ts";
import type { LedgerReason } from "./tables.ts";

export const POINTS: Record<LedgerReason, number> = { upvote: 10, downvote: -2, accepted: 15 };

/** Makes the posts' lines of the ledger agree with their totals. Their questions must be locked. */
export async function settleLedger(transaction: Db, org: string, posts: string[], now: Date): Promise<void> {
  await sql`
    with due as (
      select post.id as post, reason, post.author as person, count, count * worth as points
      from qa_posts as post, lateral (values
        ('upvote', post.up, ${POINTS.upvote}::integer),
        ('downvote', post.down, ${POINTS.downvote}::integer),
        ('accepted', (
          post.id = (select accepted_answer from questions where org = ${org} and id = post.question)
          and post.author is distinct from (select author from qa_posts where org = ${org} and id = post.question)
        )::integer, ${POINTS.accepted}::integer)
      ) as line (reason, count, worth)
      where post.org = ${org} and post.id = ${anyOf(posts)} and post.author is not null and not post.deleted
        and count > 0
    ), reversed as (
      delete from reputation_ledger
      where org = ${org} and post = ${anyOf(posts)} and (post, reason) not in (select post, reason from due)
    )
    insert into reputation_ledger as stored (org, post, reason, person, count, points, changed_at)
    select ${org}, *, ${now}::timestamptz from due
    on conflict (org, post, reason) do update
    set person = excluded.person, count = excluded.count, points = excluded.points, changed_at = excluded.changed_at
    where (stored.person, stored.points) <> (excluded.person, excluded.points)`.execute(transaction);
}

export interface Recounted {
  id: string;
  stamp: number;
}

/** Counts the posts' votes afresh, so repeating it changes nothing. Returns their questions. */
export async function recount(
  transaction: Db,
  org: string,
  posts: string[],
  now: Date,
): Promise<Recounted[]> {
  const places = await transaction
    .selectFrom("qa_posts")
    .select("question")
    .distinct()
    .where("org", "=", org)
    .where("id", "=", anyOf(posts))
    .execute();
  const ids = places.map(({ question }) => question);
  const questions = await lockQuestions(transaction, org, ids);
  // A post that a merge has moved since is left out: the merge has recounted it.
  const touched = sql`
    select question, id, anonymous_up, anonymous_down from qa_posts
    where org = ${org} and id = ${anyOf(posts)} and question = ${anyOf(ids)} order by id`;
  const ofPost = sql`org = ${org} and question = touched.question and post = touched.id`;

  // An upsert, unlike an update, locks its rows in the order given: the same order as the ballot box.
  const { rows: newlyCounted } = await sql<{ question: string }>`
    insert into votes (org, question, post, person, dir)
    select pending.* from (${touched}) as touched, lateral (
      select org, question, post, person, dir from votes where ${ofPost} and counted <> dir order by person
    ) as pending
    on conflict (org, question, post, person) do update set counted = votes.dir
    returning question`.execute(transaction);
  // The stamp rises even when votes cancel out, or their voters would go on adding them to the totals.
  const votedIn = new Set(newlyCounted.map(({ question }) => question));
  const { rows: changed } = await sql<Recounted>`
    with totals as (
      select id, anonymous_up + cast_up as up, anonymous_down + cast_down as down from (${touched}) as touched, lateral (
        select count(*) filter (where counted = 1) as cast_up, count(*) filter (where counted = -1) as cast_down
        from votes where ${ofPost}
      ) as tally
    ), changed as (
      update qa_posts as post set up = totals.up, down = totals.down from totals
      where post.org = ${org} and post.id = ${anyOf(posts)} and post.id = totals.id
        and (post.up, post.down) <> (totals.up, totals.down)
      returning question
    )
    update questions set stamp = stamp + 1 where org = ${org} 
      and id = any(${[...votedIn]}::text[] || array(select question::text from changed))
    returning id, stamp`.execute(transaction);
  await settleLedger(transaction, org, posts, now);

  const newStamps = new Map(changed.map(({ id, stamp }) => [id, stamp]));
  await announceQuestions(transaction, org, [...newStamps.keys()]);
  return questions.map(({ id, stamp }) => ({ id, stamp: newStamps.get(id) ?? stamp }));
}
