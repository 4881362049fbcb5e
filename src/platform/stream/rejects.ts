import type { z } from "zod";
import type { Db } from "../database/database.ts";
import type { Log } from "../log.ts";
import { parseOrRefuse } from "../problem.ts";
import type { Delivery, Topic } from "./stream.ts";

/** Returns the messages that fit the schema. The others are kept in `rejected_messages`, once each. */
export async function parseOrSetAside<Parsed>(
  { db, log }: { db: Db; log: Log },
  topic: Topic,
  schema: z.ZodType<Parsed>,
  batch: Delivery[],
): Promise<Parsed[]> {
  const parsed: Parsed[] = [];
  for (const { position, value } of batch) {
    try {
      parsed.push(parseOrRefuse(schema, JSON.parse(value), "message"));
    } catch (error) {
      log.warn({ topic, position }, "set aside a malformed message");
      // The reason may quote the message, and JSON escapes the characters that a text column refuses.
      const reason = JSON.stringify((error as Error).message);
      await db
        .insertInto("rejected_messages")
        .values({ topic, position, reason, value: Buffer.from(value) })
        .onConflict((conflict) => conflict.doNothing())
        .execute();
    }
  }
  return parsed;
}

export async function countRejected(db: Db): Promise<number> {
  const { count } = await db
    .selectFrom("rejected_messages")
    .select((column) => column.fn.countAll<number>().as("count"))
    .executeTakeFirstOrThrow();
  return count;
}
