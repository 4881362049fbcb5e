import { sql } from "kysely";
import type { ErasedEvents } from "../ingest/erased-events.ts";
import { eventMessageSchema } from "../ingest/events.ts";
import type { Db } from "../platform/database/database.ts";

// Only the embedded stream can be edited. Kafka keeps its messages until they expire, and consumers drop them.

const MESSAGES_PER_READ = 20;

const holds = (text: string) => sql<boolean>`strpos(value, ${text}) > 0`;
const holdsBytes = (text: string) => sql<boolean>`position(convert_to(${text}, 'UTF8') in value) > 0`;

export async function purgeOrganisationMessages(db: Db, org: string): Promise<void> {
  await db.deleteFrom("stream_messages").where(holds(org)).execute();
  await db.deleteFrom("rejected_messages").where(holdsBytes(org)).execute();
}

export async function purgePeopleMessages(
  { db, erasedEvents }: { db: Db; erasedEvents: ErasedEvents },
  org: string,
  people: string[],
): Promise<void> {
  const quoted = people.map((person) => JSON.stringify(person));
  for (let after = 0; ;) {
    const rows = await db
      .selectFrom("stream_messages")
      .select(["position", "value"])
      .where("topic", "=", "events")
      .where("position", ">", after)
      .where(holds(org))
      .where((where) => where.or(quoted.map(holds)))
      .orderBy("position")
      .limit(MESSAGES_PER_READ)
      .execute();
    if (rows.length === 0) break;
    for (const { position, value } of rows) {
      after = position;
      const [kept] = await erasedEvents.drop(parseLeniently(value));
      await db
        .updateTable("stream_messages")
        .set({ value: JSON.stringify(kept ?? { org, events: [] }) })
        .where("topic", "=", "events")
        .where("position", "=", position)
        .execute();
    }
  }
  await db
    .deleteFrom("rejected_messages")
    .where(holdsBytes(org))
    .where((where) => where.or(quoted.map(holdsBytes)))
    .execute();
}

function parseLeniently(value: string) {
  try {
    return [eventMessageSchema.parse(JSON.parse(value))];
  } catch {
    return [];
  }
}
