import type { Selectable } from "kysely";
import type { Item } from "../permissions/item-index.ts";
import type { AsPerson } from "../permissions/permissions.ts";
import { findVisible } from "../permissions/visible.ts";
import type { Db } from "../platform/database/database.ts";
import type { Tables } from "../platform/database/tables.ts";
import { itemRef } from "../platform/item-ref.ts";
import { notFound, Problem } from "../platform/problem.ts";
import type { Qa } from "./qa.ts";
import { lockQuestions, type QuestionRow } from "./question-rows.ts";

export const POST_KINDS = ["question", "answer"] as const;
export type PostKind = (typeof POST_KINDS)[number];
export type PostRow = Selectable<Tables["qa_posts"]>;

/** Names a question or an answer. */
export interface PostName {
  kind: PostKind;
  id: string;
}

/** A post that the caller may see. */
export interface Post extends PostName {
  author: string | null;
  question: Item;
}

export function kindOf(post: string, question: string): PostKind {
  return post === question ? "question" : "answer";
}

export function visibleQuestion(caller: AsPerson, id: string): Promise<Item | undefined> {
  return findVisible(caller, itemRef("question", id));
}

/** The id of the question that this one was merged into. It says nothing of who may see that. */
async function mergedInto(db: Db, org: string, id: string): Promise<string | undefined> {
  const row = await db
    .selectFrom("questions")
    .select("merged_into")
    .where("org", "=", org)
    .where("id", "=", id)
    .executeTakeFirst();
  return row?.merged_into ?? undefined;
}

/** The question, or the one that it was merged into. */
export async function followQuestion({ db }: Qa, caller: AsPerson, id: string): Promise<Item> {
  const direct = await visibleQuestion(caller, id);
  if (direct) return direct;
  const target = await mergedInto(db, caller.org, id);
  const item = target && (await visibleQuestion(caller, target));
  if (!item) throw notFound("question");
  return item;
}

export async function requirePost(qa: Qa, caller: AsPerson, { kind, id }: PostName): Promise<Post> {
  if (kind === "question") {
    const question = await followQuestion(qa, caller, id);
    if (question.id !== id) throw new Problem(409, `This question was merged into ${question.id}.`);
    return { kind, id, author: question.author.id || null, question };
  }
  const place = await qa.placeOf(caller.org, id);
  const isAnswer = place && !place.deleted && place.question !== id;
  const question = isAnswer && (await visibleQuestion(caller, place.question));
  if (!question) throw notFound("answer");
  return { kind, id, author: place.author, question };
}

/** Like `requirePost`, but a merged question stands for the one that it leads to. */
export async function followPost(qa: Qa, caller: AsPerson, name: PostName): Promise<Post> {
  const id = name.kind === "question" ? (await followQuestion(qa, caller, name.id)).id : name.id;
  return requirePost(qa, caller, { ...name, id });
}

export function readPostRow(db: Db, org: string, id: string): Promise<PostRow | undefined> {
  return db.selectFrom("qa_posts").selectAll().where("org", "=", org).where("id", "=", id).executeTakeFirst();
}

/** Locks the post's question, and refuses if a merge or a deletion got there first. */
export async function lockPost(
  transaction: Db,
  org: string,
  post: PostName & { question: { id: string } },
): Promise<{ question: QuestionRow; row: PostRow }> {
  const [question] = await lockQuestions(transaction, org, [post.question.id]);
  const row = await readPostRow(transaction, org, post.id);
  if (!question || !row || row.deleted) throw notFound(post.kind);
  if (question.merged_into) throw new Problem(409, "The question has just been merged. Try again.");
  return { question, row };
}
