import { sql } from "kysely";
import type { Db } from "../database/database.ts";
import type { Subscription, Topic } from "./stream.ts";

/** A place in a topic: for each partition, the position of the first message after it. */
export type Place = Map<number, number>;

/** What a backup and a restore need of a stream. Reading moves no consumer. */
export interface Backlog {
  /** Each of these consumers has handled all that lies before it. Without consumers it is the topic's start. */
  handled(topic: Topic, consumers: string[]): Promise<Place>;
  end(topic: Topic): Promise<Place>;
  /** The values of the messages between two places, some at a time. */
  read(topic: Topic, from: Place, to: Place): AsyncIterable<string[]>;
  /** Drops every message, and the progress of these consumers, which must have stopped. */
  discard(subscriptions: Subscription[]): Promise<void>;
}

const MAX_BATCH_MESSAGES = 2000;

/** `octet_length` does not unpack a value, so a backlog of large messages is cut to size cheaply. */
export async function readAfter(
  db: Db,
  topic: string,
  position: number,
): Promise<{ position: number; value: string }[]> {
  const { rows } = await sql<{ position: number; value: string }>`
    select position, value from (
      select position, value, sum(octet_length(value)) over (order by position) - octet_length(value) as bytes_before
      from stream_messages where topic = ${topic} and position > ${position}
      order by position limit ${MAX_BATCH_MESSAGES}
    ) as backlog where bytes_before < 8e6 order by position`.execute(db);
  return rows;
}

export function tableBacklog(db: Db): Backlog {
  const after = (position: number): Place => new Map([[0, position + 1]]);
  return {
    async handled(topic, consumers) {
      const rows = await db.selectFrom("stream_offsets").selectAll().where("topic", "=", topic).execute();
      const positions = consumers.map(
        (name) => rows.find(({ consumer }) => consumer === name)?.position ?? 0,
      );
      return after(positions.length > 0 ? Math.min(...positions) : 0);
    },
    async end(topic) {
      const { last } = await db
        .selectFrom("stream_messages")
        .select(({ fn }) => fn.max<number | null>("position").as("last"))
        .where("topic", "=", topic)
        .executeTakeFirstOrThrow();
      return after(last ?? 0);
    },
    async *read(topic, from, to) {
      const end = to.get(0) ?? 0;
      for (let next = from.get(0) ?? 0; next < end;) {
        const rows = await readAfter(db, topic, next - 1);
        yield rows.filter(({ position }) => position < end).map(({ value }) => value);
        next = (rows.at(-1)?.position ?? end) + 1;
      }
    },
    async discard() {
      await sql`truncate stream_messages, stream_offsets`.execute(db);
    },
  };
}
