import { sql } from "kysely";
import { z } from "zod";
import { acting } from "../audit/actor.ts";
import { audit } from "../audit/audit.ts";
import type { Writing } from "../catalog/rows.ts";
import type { AsPerson } from "../permissions/permissions.ts";
import { type Db, inSpaces } from "../platform/database/database.ts";
import { id } from "../platform/fields.ts";
import { cutPage, type Page, type Paging } from "../platform/keyset.ts";
import { notFound, Problem } from "../platform/problem.ts";
import { setAccepted } from "./accepting.ts";
import { kindOf, lockPost, POST_KINDS, type PostName, requirePost } from "./posts.ts";
import type { Qa } from "./qa.ts";
import { changingPost, editQuestionItem, lockQuestions, markChanged } from "./question-rows.ts";
import { settleLedger } from "./recount.ts";
import { EXCERPT_LENGTH, isOlderThan } from "./visible-rows.ts";

interface Subject extends PostName {
  question: string;
  isOwn: boolean;
}

/** `lock` locks the question. A deleted post keeps its text, votes and comments, but earns no points. */
async function setDeleted(
  qa: Qa,
  caller: AsPerson,
  { kind, id, question, isOwn }: Subject,
  deleted: boolean,
  lock: (transaction: Db, now: Date) => Promise<unknown>,
): Promise<string> {
  const { org } = caller;
  const now = new Date(qa.clock());

  async function write(transaction: Db, writing?: Writing): Promise<void> {
    await lock(transaction, now);
    await transaction
      .updateTable("qa_posts")
      .set({ deleted, deleted_by_author: deleted && isOwn })
      .where("org", "=", org)
      .where("id", "=", id)
      .execute();
    if (writing) await editQuestionItem(writing, id, { deleted });
    await settleLedger(transaction, org, [id], now);
    await markChanged(transaction, org, [question]);
    if (isOwn) return;
    await transaction.deleteFrom("flags").where("org", "=", org).where("post", "=", id).execute();
    await audit(transaction, acting(caller), [
      { action: `${kind}.${deleted ? "deleted" : "restored"}`, target: id },
    ]);
  }

  await changingPost(qa.db, { org, kind, question, now }, write);
  return question;
}

/** Returns the id of the post's question. */
export async function deletePost(qa: Qa, caller: AsPerson, name: PostName): Promise<string> {
  const post = await requirePost(qa, caller, name);
  const isOwn = post.author === caller.viewer.person.id;
  if (!isOwn && !caller.viewer.holds("admin", post.question.space.id)) {
    throw new Problem(403, `Only its author or a space admin may delete the ${post.kind}.`);
  }
  return setDeleted(
    qa,
    caller,
    { ...name, question: post.question.id, isOwn },
    true,
    async (transaction, now) => {
      const { question } = await lockPost(transaction, caller.org, post);
      if (question.accepted_answer === post.id) await setAccepted(transaction, question, null, now);
    },
  );
}

interface DeletedRow {
  id: string;
  question: string;
  author: string | null;
  title: string;
  excerpt: string;
  created_at: Date;
}

/** Space admins may restore any post of their spaces, and authors what they deleted themselves. */
function restorable({ org, viewer }: AsPerson) {
  const isAdmin = inSpaces(viewer.spacesAs("admin"));
  return sql`
    select post.id, question, post.author, title, left(body, ${EXCERPT_LENGTH}) as excerpt, post.created_at
    from qa_posts as post, lateral (
      select title, space, deleted from items where org = ${org} and ref = 'question:' || question limit 1
    ) as items
    where post.org = ${org} and post.deleted and (number = 0 or not items.deleted)
      and ${inSpaces(viewer.spacesAs("reader"))}
      and (${isAdmin} or (deleted_by_author and post.author = ${viewer.person.id}))`;
}

/** Returns the id of the post's question. */
export async function restorePost(qa: Qa, caller: AsPerson, name: PostName): Promise<string> {
  const { rows } = await sql<DeletedRow>`${restorable(caller)} and post.id = ${name.id}`.execute(qa.db);
  const [row] = rows;
  if (!row || kindOf(row.id, row.question) !== name.kind) throw notFound(`deleted ${name.kind}`);
  const subject = { ...name, question: row.question, isOwn: row.author === caller.viewer.person.id };
  return setDeleted(qa, caller, subject, false, async (transaction) => {
    const [question] = await lockQuestions(transaction, caller.org, [row.question]);
    if (question?.merged_into) throw new Problem(409, "The question has just been merged. Try again.");
  });
}

export const deletedPost = z.object({
  id,
  kind: z.enum(POST_KINDS),
  question: z.object({ id, title: z.string() }),
  excerpt: z.string(),
  createdAt: z.iso.datetime(),
});

/** What the person may restore, newest first. */
export async function listDeleted(
  { db }: Qa,
  caller: AsPerson,
  { limit, cursor }: Paging,
): Promise<Page<z.infer<typeof deletedPost>>> {
  const { rows } = await sql<DeletedRow>`
    ${restorable(caller)} and ${isOlderThan(cursor, "post.created_at", "post.id")}
    order by post.created_at desc, post.id desc limit ${limit + 1}`.execute(db);
  const { items, next } = cutPage(rows, limit, (row) => [row.created_at.getTime(), row.id]);
  return {
    items: items.map(({ id, question, title, excerpt, created_at }) => ({
      id,
      kind: kindOf(id, question),
      question: { id: question, title },
      excerpt,
      createdAt: created_at.toISOString(),
    })),
    next,
  };
}
