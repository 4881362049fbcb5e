import { randomUUID } from "node:crypto";
import { sql } from "kysely";
import { z } from "zod";
import { UNKNOWN_AUTHOR } from "../permissions/item-index.ts";
import type { Db } from "../platform/database/database.ts";
import { author, id, text } from "../platform/fields.ts";
import { createdEarlier } from "../platform/http/idempotency.ts";
import type { ItemRef } from "../platform/item-ref.ts";
import { cutPage, type Page, type Paging, readCursor } from "../platform/keyset.ts";
import { addToOutbox } from "../platform/stream/outbox.ts";
import { holdPerson } from "../privacy/hold-person.ts";
import { toMessage } from "./events.ts";

export const commentBody = text(10_000);

export const commentSchema = z.object({
  id,
  body: z.string(),
  author,
  createdAt: z.iso.datetime(),
  editedAt: z.iso.datetime().nullable(),
});
export type Comment = z.infer<typeof commentSchema>;

interface NewComment {
  org: string;
  item: ItemRef;
  /** The question or the answer, when the item is a question. */
  post?: string;
  author: { id: string; name: string };
  body: string;
  micros: number;
  /** Calls with the same key make one comment. */
  key?: string | undefined;
}

/** `first` runs in the same transaction, before a comment that is not a retry is written. */
export function addComment(
  db: Db,
  { org, item, post, author, body, micros, key }: NewComment,
  first?: (transaction: Db, id: string) => Promise<void>,
): Promise<Comment> {
  const id = randomUUID();
  const created_at = new Date(micros / 1000);
  return db.transaction().execute(async (transaction) => {
    await holdPerson(transaction, org, author.id);
    const request = ["comment", post ?? item, body];
    const earlier = await createdEarlier(transaction, { org, person: author.id, key, request, id });
    if (!earlier) {
      await first?.(transaction, id);
      await transaction
        .insertInto("comments")
        .values({ org, item, post, id, author: author.id, body, created_at })
        .execute();
      const message = toMessage({ org, events: [["comment", item, author.id, micros, id]] });
      await addToOutbox(transaction, "events", message);
    }
    return present({
      id: earlier ?? id,
      body,
      author: author.id,
      name: author.name,
      created_at,
      edited_at: null,
    });
  });
}

interface Row {
  id: string;
  body: string;
  author: string;
  name: string | null;
  created_at: Date;
  edited_at: Date | null;
}

function present({ id, body, author, name, created_at, edited_at }: Row): Comment {
  return {
    id,
    body,
    author: { id: author, name: name ?? UNKNOWN_AUTHOR },
    createdAt: created_at.toISOString(),
    editedAt: edited_at?.toISOString() ?? null,
  };
}

/** One page of comments for each of several items or posts, oldest first. It checks no permission. */
export async function listCommentsOfMany(
  db: Db,
  org: string,
  column: "item" | "post",
  targets: string[],
  { limit, cursor }: Paging,
): Promise<Page<Comment>[]> {
  const { rows } = await sql<Row & { target: string; position: number }>`
    select target, comment.*, (select name from people where org = ${org} and id = author and not deleted) as name
    from unnest(${targets}::text[]) as target, lateral (
      select position, id, body, author, created_at, edited_at from comments
      where org = ${org} and ${sql.id(column)} = target and position > ${readCursor(cursor)?.[0] ?? 0}
      order by position limit ${limit + 1}
    ) as comment order by position`.execute(db);
  return targets.map((target) => {
    const own = rows.filter((row) => row.target === target);
    const { items, next } = cutPage(own, limit, ({ position }) => [position, ""]);
    return { items: items.map(present), next };
  });
}

/** Oldest first. */
export async function listComments(
  db: Db,
  org: string,
  item: ItemRef,
  paging: Paging,
): Promise<Page<Comment>> {
  return (await listCommentsOfMany(db, org, "item", [item], paging))[0] as Page<Comment>;
}
