import { sql } from "kysely";
import { anyOf, type Db } from "../platform/database/database.ts";
import type { ItemRef } from "../platform/item-ref.ts";
import { addToOutbox } from "../platform/stream/outbox.ts";
import { toMessage } from "./events.ts";

interface Like {
  org: string;
  person: string;
  item: ItemRef;
  liked: boolean;
  micros: number;
}

export async function setLike(db: Db, like: Like): Promise<void> {
  const { org, person, item, liked } = like;
  await db.transaction().execute(async (transaction) => {
    // The time always rises, so the warehouse agrees on the last word even when two processes' clocks differ.
    const { micros } = await transaction
      .insertInto("likes")
      .values(like)
      .onConflict((conflict) =>
        conflict
          .columns(["org", "person", "item"])
          .doUpdateSet({ liked, micros: sql`greatest(excluded.micros, likes.micros + 1)` }),
      )
      .returning("micros")
      .executeTakeFirstOrThrow();
    const type = liked ? "like" : "unlike";
    await addToOutbox(transaction, "events", toMessage({ org, events: [[type, item, person, micros, ""]] }));
  });
}

export async function likedAmong(
  db: Db,
  org: string,
  person: string,
  items: ItemRef[],
): Promise<Set<ItemRef>> {
  const rows = await db
    .selectFrom("likes")
    .select("item")
    .where("org", "=", org)
    .where("person", "=", person)
    .where("item", "=", anyOf(items))
    .where("liked", "=", true)
    .execute();
  return new Set(rows.map(({ item }) => item));
}
