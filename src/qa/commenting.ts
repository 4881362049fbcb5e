import { acting } from "../audit/actor.ts";
import { audit } from "../audit/audit.ts";
import { addComment, type Comment, listCommentsOfMany } from "../ingest/comments.ts";
import type { AsPerson } from "../permissions/permissions.ts";
import { findVisible } from "../permissions/visible.ts";
import type { Db } from "../platform/database/database.ts";
import { idOf } from "../platform/item-ref.ts";
import type { Page, Paging } from "../platform/keyset.ts";
import { notFound, Problem } from "../platform/problem.ts";
import { notify } from "./notifications.ts";
import { followPost, lockPost, type PostName } from "./posts.ts";
import { requirePrivilege } from "./privileges.ts";
import type { Qa } from "./qa.ts";
import { lockQuestions, markChanged } from "./question-rows.ts";

export async function comment(
  qa: Qa,
  caller: AsPerson,
  name: PostName,
  body: string,
  key?: string,
): Promise<Comment & { question: string }> {
  const post = await followPost(qa, caller, name);
  const { org, viewer } = caller;
  const author = viewer.person;
  if (post.author !== author.id) await requirePrivilege(qa, caller, "comment", post.question.space.id);
  const now = new Date(qa.clock());
  const details = {
    org,
    item: post.question.ref,
    post: post.id,
    author,
    body,
    micros: qa.ingest.stamp(),
    key,
  };
  const added = await addComment(qa.db, details, async (transaction, id) => {
    await lockPost(transaction, org, post);
    const about = { kind: "comment", post: post.id, comment: id } as const;
    await notify(transaction, { ...about, org, person: post.author, actor: author.id, created_at: now });
    await markChanged(transaction, org, [post.question.id], now);
  });
  return { ...added, question: post.question.id };
}

export async function commentsOn(
  qa: Qa,
  caller: AsPerson,
  name: PostName,
  paging: Paging,
): Promise<Page<Comment>> {
  const { id } = await followPost(qa, caller, name);
  return (await listCommentsOfMany(qa.db, caller.org, "post", [id], paging))[0] as Page<Comment>;
}

async function requireComment(qa: Qa, caller: AsPerson, id: string) {
  const row = await qa.db
    .selectFrom("comments")
    .select(["item", "post", "author"])
    .where("org", "=", caller.org)
    .where("id", "=", id)
    .executeTakeFirstOrThrow(() => notFound("comment"));
  const item = await findVisible(caller, row.item);
  if (!item || (row.post && (await qa.placeOf(caller.org, row.post))?.deleted)) throw notFound("comment");
  return { ...row, space: item.space.id, isOwn: row.author === caller.viewer.person.id };
}

type StoredComment = Awaited<ReturnType<typeof requireComment>>;

/** Returns the id of the comment's question or page. */
function changeComment(
  { db }: Qa,
  org: string,
  { item, post }: StoredComment,
  write: (transaction: Db) => Promise<unknown>,
): Promise<string> {
  return db.transaction().execute(async (transaction) => {
    if (post) await lockQuestions(transaction, org, [idOf(item)]);
    await write(transaction);
    if (post) await markChanged(transaction, org, [idOf(item)]);
    return idOf(item);
  });
}

/** For comments on pages too. */
export async function editComment(qa: Qa, caller: AsPerson, id: string, body: string): Promise<string> {
  const stored = await requireComment(qa, caller, id);
  if (!stored.isOwn) throw new Problem(403, "Only its author may edit a comment.");
  return changeComment(qa, caller.org, stored, (transaction) =>
    transaction
      .updateTable("comments")
      .set({ body, edited_at: new Date(qa.clock()) })
      .where("org", "=", caller.org)
      .where("id", "=", id)
      .execute(),
  );
}

/** For comments on pages too. */
export async function deleteComment(qa: Qa, caller: AsPerson, id: string): Promise<string> {
  const stored = await requireComment(qa, caller, id);
  if (!stored.isOwn && !caller.viewer.holds("admin", stored.space)) {
    throw new Problem(403, "Only its author or a space admin may delete a comment.");
  }
  const { org } = caller;
  return changeComment(qa, org, stored, async (transaction) => {
    await transaction.deleteFrom("comments").where("org", "=", org).where("id", "=", id).execute();
    await transaction
      .deleteFrom("notifications")
      .where("org", "=", org)
      .where("post", "=", stored.post)
      .where("comment", "=", id)
      .execute();
    if (!stored.isOwn) await audit(transaction, acting(caller), [{ action: "comment.deleted", target: id }]);
  });
}
