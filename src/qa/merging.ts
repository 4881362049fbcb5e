import { sql } from "kysely";
import { acting } from "../audit/actor.ts";
import { audit } from "../audit/audit.ts";
import type { AsPerson } from "../permissions/permissions.ts";
import { requireRole } from "../permissions/visible.ts";
import type { Db } from "../platform/database/database.ts";
import { itemRef } from "../platform/item-ref.ts";
import { Problem } from "../platform/problem.ts";
import { setAccepted } from "./accepting.ts";
import { MAX_ANSWERS } from "./fields.ts";
import { followQuestion, lockPost } from "./posts.ts";
import { requirePrivilege } from "./privileges.ts";
import type { Qa } from "./qa.ts";
import {
  editQuestionItem,
  lastAnswerNumber,
  lockQuestions,
  markChanged,
  writingItems,
} from "./question-rows.ts";
import { recount } from "./recount.ts";

/** Their votes follow by the foreign key. Returns their ids. */
async function moveAnswers(transaction: Db, org: string, from: string, into: string): Promise<string[]> {
  const offset = await lastAnswerNumber(transaction, org, into);
  if (offset + (await lastAnswerNumber(transaction, org, from)) > MAX_ANSWERS) {
    throw new Problem(409, `A question takes at most ${MAX_ANSWERS} answers.`);
  }
  const answers = sql`org = ${org} and question = ${from} and number > 0`;
  // In the order in which the ballot box locks them.
  await sql`select from qa_posts where ${answers} order by id for update`.execute(transaction);
  const { rows } = await sql<{ id: string }>`
    update qa_posts set question = ${into}, number = number + ${offset} where ${answers} returning id
  `.execute(transaction);
  await sql`
    update comments set item = ${itemRef("question", into)}, post = case post when ${from} then ${into} else post end
    where org = ${org} and item = ${itemRef("question", from)}`.execute(transaction);
  return rows.map(({ id }) => id);
}

/** Whatever led to one question leads to the other, so there are never chains to follow. */
async function redirect(transaction: Db, org: string, from: string, into: string): Promise<void> {
  await sql`
    update questions set merged_into = ${into}
    where org = ${org} and id = any(${from}::text || array(select id from questions where org = ${org} and merged_into = ${from}))
  `.execute(transaction);
  // An original that was closed as a duplicate of its duplicate would point at itself.
  await sql`
    update questions set closed_at = null, close_reason = null, duplicate_of = null
    where org = ${org} and id = ${into}
      and (select merged_into from questions as original where org = ${org} and id = questions.duplicate_of) = ${into}
  `.execute(transaction);
}

/** Moves a duplicate's answers, with their votes, and its comments. Returns the id that it now leads to. */
export async function mergeQuestions(qa: Qa, caller: AsPerson, id: string, intoId: string): Promise<string> {
  const source = await followQuestion(qa, caller, id);
  const space = source.space.id;
  requireRole(caller, "writer", space);
  await requirePrivilege(qa, caller, "close", space);
  const target = await followQuestion(qa, caller, intoId);
  if (source.id !== id) {
    const isRetry = target.id === source.id && intoId !== id;
    if (isRetry) return target.id;
    throw new Problem(409, `This question was merged into ${source.id}.`);
  }
  if (target.id === id)
    throw new Problem(409, "into: a question cannot be merged into itself, or into one that leads to it.");
  if (target.space.id !== space) throw new Problem(409, "into: both questions must be in the same space.");
  const { org } = caller;
  const now = new Date(qa.clock());

  await qa.db.transaction().execute((transaction) =>
    writingItems(transaction, org, now, async (writing) => {
      await lockQuestions(transaction, org, [id, target.id]);
      await lockPost(transaction, org, { kind: "question", id: target.id, question: target });
      const { question } = await lockPost(transaction, org, { kind: "question", id, question: source });
      // Only the person who asked the remaining question may choose its answer.
      await setAccepted(transaction, question, null, now);
      await recount(transaction, org, await moveAnswers(transaction, org, id, target.id), now);
      await redirect(transaction, org, id, target.id);
      await editQuestionItem(writing, id, { status: "archived" });
      await markChanged(transaction, org, [id, target.id], now);
      await audit(transaction, acting(caller), [
        { action: "question.merged", target: id, after: { into: target.id } },
      ]);
    }),
  );
  return target.id;
}
