import { sql } from "kysely";
import { coalesce } from "../coalesce.ts";
import type { Db } from "../database/database.ts";
import { MAX_MESSAGE_BYTES, type Message, type Stream, TOPICS, type Topic } from "./stream.ts";

const RELAY_BATCH = 500;
/** A broker refuses a batch that is larger than one message may be. */
const RELAY_BYTES = MAX_MESSAGE_BYTES / 2;

/** Call it inside the transaction of the write that the message tells of. */
export async function addToOutbox(transaction: Db, topic: Topic, message: Message): Promise<void> {
  await transaction
    .insertInto("outbox")
    .values({ topic, ...message })
    .execute();
}

/**
 * Returns a function that publishes all that was in the outbox when it was called. A row goes only after
 * it is published, so a crash or a second worker can repeat a message but never lose one.
 */
export function createOutboxRelay(db: Db, stream: Stream): () => Promise<void> {
  return coalesce<void, void>(async () => {
    const newest = await db
      .selectFrom("outbox")
      .select("id")
      .orderBy("id", "desc")
      .limit(1)
      .executeTakeFirst();
    while (newest) {
      const { rows } = await sql<Message & { id: number; topic: Topic }>`
        select id, topic, key, value from (
          select *, sum(octet_length(value)) over (order by id) - octet_length(value) as bytes_before
          from outbox where id <= ${newest.id} order by id limit ${RELAY_BATCH}
        ) as oldest where bytes_before < ${RELAY_BYTES} order by id`.execute(db);
      if (rows.length === 0) return;
      for (const topic of TOPICS) {
        const messages = rows.filter((row) => row.topic === topic).map(({ key, value }) => ({ key, value }));
        if (messages.length > 0) await stream.publish(topic, messages);
      }
      const ids = rows.map((row) => row.id);
      await db.deleteFrom("outbox").where("id", "in", ids).execute();
    }
  });
}
