import { randomUUID } from "node:crypto";
import { z } from "zod";
import { UNKNOWN_AUTHOR } from "../permissions/item-index.ts";
import type { Db } from "../platform/database/database.ts";
import { id } from "../platform/fields.ts";
import type { ItemRef } from "../platform/item-ref.ts";
import { invalid } from "../platform/problem.ts";
import { addToOutbox } from "../platform/stream/outbox.ts";
import { toMessage } from "./events.ts";

export const commentSchema = z.object({
  id,
  body: z.string(),
  author: z.object({ id, name: z.string() }),
  createdAt: z.iso.datetime(),
});
type Comment = z.infer<typeof commentSchema>;

interface NewComment {
  org: string;
  item: ItemRef;
  author: { id: string; name: string };
  body: string;
  micros: number;
}

export async function addComment(db: Db, { org, item, author, body, micros }: NewComment): Promise<Comment> {
  const id = randomUUID();
  const created_at = new Date(micros / 1000);
  await db.transaction().execute(async (transaction) => {
    await transaction
      .insertInto("comments")
      .values({ org, item, id, author: author.id, body, created_at })
      .execute();
    await addToOutbox(
      transaction,
      "events",
      toMessage({ org, events: [["comment", item, author.id, micros, id]] }),
    );
  });
  return { id, body, author: { id: author.id, name: author.name }, createdAt: created_at.toISOString() };
}

/** Oldest first. */
export async function listComments(
  db: Db,
  org: string,
  item: ItemRef,
  { limit, cursor = "0" }: { limit: number; cursor?: string | undefined },
): Promise<{ items: Comment[]; next: string | null }> {
  if (!/^\d{1,15}$/.test(cursor))
    throw invalid({ field: "cursor", message: "must be the `next` of an earlier answer" });
  const rows = await db
    .selectFrom("comments")
    .leftJoin("people", (join) =>
      join
        .onRef("people.org", "=", "comments.org")
        .onRef("people.id", "=", "author")
        .on("deleted", "=", false),
    )
    .select(["position", "comments.id", "body", "author", "name", "created_at"])
    .where("comments.org", "=", org)
    .where("item", "=", item)
    .where("position", ">", Number(cursor))
    .orderBy("position")
    .limit(limit + 1)
    .execute();
  return {
    items: rows.slice(0, limit).map(({ id, body, author, name, created_at }) => ({
      id,
      body,
      author: { id: author, name: name ?? UNKNOWN_AUTHOR },
      createdAt: created_at.toISOString(),
    })),
    next: rows.length > limit ? String(rows[limit - 1]?.position) : null,
  };
}
