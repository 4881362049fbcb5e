import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import type { Writing } from "../catalog/rows.ts";
import type { AsPerson } from "../permissions/permissions.ts";
import { requireRole } from "../permissions/visible.ts";
import type { Db } from "../platform/database/database.ts";
import { author, id } from "../platform/fields.ts";
import { cutPage, type Page, type Paging, readCursor } from "../platform/keyset.ts";
import { Problem } from "../platform/problem.ts";
import { answerBody, questionBody, title, topics } from "./fields.ts";
import { loadNames } from "./names.ts";
import { lockPost, type Post, type PostName, type PostRow, readPostRow, requirePost } from "./posts.ts";
import { requirePrivilege } from "./privileges.ts";
import type { Qa } from "./qa.ts";
import { changingPost, editQuestionItem, markChanged } from "./question-rows.ts";
import { presentNames } from "./topic-aliases.ts";

/** The revision that the editor started from. With it, an edit that would undo someone else's is refused. */
const revision = z.int().min(1);

export const POST_EDITS = {
  question: z.strictObject({ title, body: questionBody, topics, revision }).partial(),
  answer: z.strictObject({ body: answerBody, revision }).partial(),
};
export type PostEdit = z.infer<typeof POST_EDITS.question>;

export const revisionSchema = z.object({
  revision: z.number(),
  editor: author,
  /** Null for an answer, like the topics. */
  title: z.string().nullable(),
  topics: z.array(id).nullable(),
  body: z.string(),
  createdAt: z.iso.datetime(),
});
export type Revision = z.infer<typeof revisionSchema>;

/** The post as it stands, in the form of a revision. */
async function asRevision(db: Db, post: Post, row: PostRow) {
  const { org, id, revision, author, body, created_at, edited_at } = row;
  const heading =
    post.kind === "answer"
      ? { title: null, topics: null }
      : await db
          .selectFrom("items")
          .select(["title", "topics"])
          .where("org", "=", org)
          .where("ref", "=", post.question.ref)
          .executeTakeFirstOrThrow();
  return { org, post: id, revision, editor: author, ...heading, body, created_at: edited_at ?? created_at };
}

/** An omitted field stays as it is. An edit that changes nothing makes no revision. */
export async function editPost(
  qa: Qa,
  caller: AsPerson,
  name: PostName,
  edit: PostEdit,
): Promise<{ id: string; question: string; revision: number }> {
  const post = await requirePost(qa, caller, name);
  const { org } = caller;
  const editor = caller.viewer.person.id;
  requireRole(caller, "writer", post.question.space.id);
  if (post.author !== editor) await requirePrivilege(qa, caller, "edit", post.question.space.id);
  const now = new Date(qa.clock());

  async function write(transaction: Db, writing?: Writing): Promise<number> {
    const { row } = await lockPost(transaction, org, post);
    const before = await asRevision(transaction, post, row);
    const { title = before.title, body = before.body } = edit;
    const topics = edit.topics ? await presentNames(transaction, org, edit.topics) : before.topics;
    if (isDeepStrictEqual([title, topics, body], [before.title, before.topics, before.body]))
      return row.revision;
    if (edit.revision !== undefined && edit.revision !== row.revision) {
      throw new Problem(
        409,
        `revision: the ${post.kind} was edited meanwhile, and is now at revision ${row.revision}.`,
      );
    }
    const revision = row.revision + 1;
    await transaction
      .insertInto("post_revisions")
      .values([before, { ...before, revision, editor, title, topics, body, created_at: now }])
      .onConflict((conflict) => conflict.doNothing())
      .execute();
    await transaction
      .updateTable("qa_posts")
      .set({ body, revision, edited_at: now })
      .where("org", "=", org)
      .where("id", "=", post.id)
      .execute();
    if (writing && title && topics)
      await editQuestionItem(writing, post.id, { title, topics, updated_at: now });
    await markChanged(transaction, org, [post.question.id], now);
    return revision;
  }

  const revision = await changingPost(
    qa.db,
    { org, question: post.question.id, kind: post.kind, now, editor: caller.viewer.person.id },
    write,
  );
  return { id: post.id, question: post.question.id, revision };
}

/** Newest first. */
export async function listRevisions(
  qa: Qa,
  caller: AsPerson,
  name: PostName,
  { limit, cursor }: Paging,
): Promise<Page<Revision>> {
  const post = await requirePost(qa, caller, name);
  const row = (await readPostRow(qa.db, caller.org, post.id)) as PostRow;
  const below = Math.min(readCursor(cursor)?.[0] ?? Number.POSITIVE_INFINITY, row.revision + 1);
  const rows = await qa.db
    .selectFrom("post_revisions")
    .selectAll()
    .where("org", "=", caller.org)
    .where("post", "=", post.id)
    .where("revision", "<", below)
    .orderBy("revision", "desc")
    .limit(limit + 1)
    .execute();
  if (below > row.revision && rows[0]?.revision !== row.revision)
    rows.unshift(await asRevision(qa.db, post, row));

  const { items, next } = cutPage(rows, limit, ({ revision }) => [revision, ""]);
  const editors = items.map(({ editor }) => editor);
  const nameOf = await loadNames(qa.db, caller, editors);
  return {
    items: items.map(({ revision, editor, title, topics, body, created_at }) => ({
      revision,
      editor: nameOf(editor),
      title,
      topics,
      body,
      createdAt: created_at.toISOString(),
    })),
    next,
  };
}
