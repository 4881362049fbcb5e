import { writtenItem } from "../catalog/rows.ts";
import { type AsPerson, orgIdOf } from "../permissions/permissions.ts";
import { requireRole } from "../permissions/visible.ts";
import { createdEarlier } from "../platform/http/idempotency.ts";
import { itemRef } from "../platform/item-ref.ts";
import { Problem } from "../platform/problem.ts";
import { holdPerson } from "../privacy/hold-person.ts";
import { MAX_ANSWERS, type NewQuestion } from "./fields.ts";
import { notify } from "./notifications.ts";
import { followQuestion, lockPost } from "./posts.ts";
import type { Qa } from "./qa.ts";
import {
  editQuestionItems,
  lastAnswerNumber,
  markChanged,
  questionPath,
  writingItems,
} from "./question-rows.ts";
import { presentNames } from "./topic-aliases.ts";

/** Returns the question's id. Calls with the same key make one question. */
export async function ask(qa: Qa, caller: AsPerson, input: NewQuestion, key?: string): Promise<string> {
  const { title, body, space } = input;
  requireRole(caller, "writer", space);
  const { org } = caller;
  const author = caller.viewer.person.id;
  const id = qa.newId();
  const now = new Date(qa.clock());

  return qa.db.transaction().execute(async (transaction) => {
    await holdPerson(transaction, org, author);
    const request = ["ask", title, body, space, input.topics];
    const earlier = await createdEarlier(transaction, { org, person: author, key, request, id });
    if (earlier) return earlier;
    await transaction.insertInto("questions").values({ org, id, active_at: now }).execute();
    await transaction
      .insertInto("qa_posts")
      .values({ org, question: id, id, number: 0, author, body, created_at: now })
      .execute();
    await writingItems(transaction, org, now, async (writing) => {
      const item = writtenItem(
        {
          ref: itemRef("question", id),
          title,
          url: questionPath(orgIdOf(caller), id),
          space,
          author,
          topics: await presentNames(transaction, org, input.topics),
        },
        now,
      );
      await editQuestionItems(writing, [{ key: item.ref, apply: () => item }]);
    });
    return id;
  });
}

/** An answer to a merged question goes to the question that it leads to. Calls with the same key make one answer. */
export async function answer(
  qa: Qa,
  caller: AsPerson,
  input: { question: string; body: string },
  key?: string,
): Promise<{ id: string; question: string }> {
  const item = await followQuestion(qa, caller, input.question);
  requireRole(caller, "writer", item.space.id);
  const { org } = caller;
  const author = caller.viewer.person.id;
  const question = item.id;
  const id = qa.newId();
  const now = new Date(qa.clock());

  return qa.db.transaction().execute(async (transaction) => {
    await holdPerson(transaction, org, author);
    const request = ["answer", input.question, input.body];
    const earlier = await createdEarlier(transaction, { org, person: author, key, request, id });
    if (earlier) return { id: earlier, question };
    const locked = await lockPost(transaction, org, { kind: "question", id: question, question: item });
    if (locked.question.closed_at)
      throw new Problem(409, "The question is closed, and takes no new answers.");
    const number = (await lastAnswerNumber(transaction, org, question)) + 1;
    if (number > MAX_ANSWERS) throw new Problem(409, `A question takes at most ${MAX_ANSWERS} answers.`);
    await transaction
      .insertInto("qa_posts")
      .values({ org, question, id, number, author, body: input.body, created_at: now })
      .execute();
    const person = locked.row.author;
    await notify(transaction, { org, person, kind: "answer", post: id, actor: author, created_at: now });
    await markChanged(transaction, org, [question], now);
    return { id, question };
  });
}
