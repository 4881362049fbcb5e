import { sql } from "kysely";
import { z } from "zod";
import { acting } from "../audit/actor.ts";
import { audit } from "../audit/audit.ts";
import { editRows, writtenItem } from "../catalog/rows.ts";
import { type AsPerson, orgIdOf } from "../permissions/permissions.ts";
import { requireRole, requireVisible } from "../permissions/visible.ts";
import type { Cache } from "../platform/cache/cache.ts";
import type { Clock } from "../platform/clock.ts";
import type { Db } from "../platform/database/database.ts";
import { author, id, named, text } from "../platform/fields.ts";
import { createdEarlier } from "../platform/http/idempotency.ts";
import { itemRef } from "../platform/item-ref.ts";
import type { Log } from "../platform/log.ts";
import { notFound, Problem } from "../platform/problem.ts";
import { holdPerson } from "../privacy/hold-person.ts";
import { writingItems } from "../qa/question-rows.ts";
import { appendIds, timelineKey } from "./id-lists.ts";
import { shorten } from "./stories.ts";

export const MAX_POST_LENGTH = 5000;
const TITLE_LENGTH = 140;

export const newPost = z.strictObject({ body: text(MAX_POST_LENGTH), space: id });
export const postSchema = z.object({
  id,
  body: z.string(),
  space: named,
  author,
  createdAt: z.iso.datetime(),
});
export type Post = z.infer<typeof postSchema>;

export interface Posting {
  db: Db;
  cache: Cache;
  clock: Clock;
  log: Log;
  qa: { newId(): string };
}

/** Returns the post's id. Its cost does not depend on the author's followers: a worker tells them. */
export async function createPost(
  { db, cache, clock, log, qa }: Posting,
  caller: AsPerson,
  { body, space }: z.infer<typeof newPost>,
  key?: string,
): Promise<string> {
  requireRole(caller, "writer", space);
  const { org } = caller;
  const author = caller.viewer.person.id;
  const id = qa.newId();
  const now = new Date(clock());
  const item = writtenItem(
    {
      ref: itemRef("post", id),
      title: shorten(body, TITLE_LENGTH),
      url: `/o/${encodeURIComponent(orgIdOf(caller))}/posts/${id}`,
      space,
      author,
      topics: [],
    },
    now,
  );

  const outcome = await db.transaction().execute(async (transaction) => {
    await holdPerson(transaction, org, author);
    const request = ["post", body, space];
    const earlier = await createdEarlier(transaction, { org, person: author, key, request, id });
    if (earlier) return earlier;
    await transaction.insertInto("posts").values({ org, id, body }).execute();
    const entry = await transaction
      .insertInto("timeline_entries")
      .values({ org, item: item.ref, answer: "", author, at: now })
      .returning("id")
      .executeTakeFirstOrThrow();
    await writingItems(transaction, org, now, (writing) =>
      editRows(writing, "items", [{ key: item.ref, apply: () => item }]),
    );
    return entry;
  });
  if (typeof outcome === "string") return outcome;
  // The author sees it at once. The post is durable and the worker does this too, so an outage must not refuse it.
  await appendIds(cache, [timelineKey(org, author)], [outcome.id]).catch((err) =>
    log.warn({ err }, "an author's timeline is behind"),
  );
  return id;
}

export async function readPost(db: Db, caller: AsPerson, id: string): Promise<Post> {
  const { space, author, updatedAt } = await requireVisible(caller, "post", id);
  const { body } = await db
    .selectFrom("posts")
    .select("body")
    .where("org", "=", caller.org)
    .where("id", "=", id)
    .executeTakeFirstOrThrow(() => notFound("post"));
  return { id, body, space, author, createdAt: new Date(updatedAt).toISOString() };
}

export function mayDelete({ viewer }: AsPerson, post: Pick<Post, "author" | "space">): boolean {
  return post.author.id === viewer.person.id || viewer.holds("admin", post.space.id);
}

/** Leaves nothing of the posts' words. */
export function removePosts(transaction: Db, org: string, ids: string[], now: Date): Promise<void> {
  return writingItems(transaction, org, now, async (writing) => {
    await sql`delete from posts where org = ${org} and id = any(${ids}::text[])`.execute(transaction);
    await editRows(
      writing,
      "items",
      ids.map((id) => ({
        key: itemRef("post", id),
        apply: (stored) => stored && { ...stored, title: "", deleted: true },
      })),
    );
  });
}

export async function deletePost({ db, clock }: Posting, caller: AsPerson, id: string): Promise<void> {
  const post = await requireVisible(caller, "post", id);
  if (!mayDelete(caller, post))
    throw new Problem(403, "Only its author or a space admin may delete the post.");
  await db.transaction().execute(async (transaction) => {
    await removePosts(transaction, caller.org, [id], new Date(clock()));
    if (post.author.id !== caller.viewer.person.id)
      await audit(transaction, acting(caller), [{ action: "post.deleted", target: id }]);
  });
}
