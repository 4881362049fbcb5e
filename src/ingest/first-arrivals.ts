import { hash } from "node:crypto";
import { sql } from "kysely";
import type { Db } from "../platform/database/database.ts";
import { RETENTION_DAYS } from "../platform/stream/stream.ts";
import type { StreamedEvent } from "./events.ts";

/**
 * Gives events that have an id and no time of their own the time at which they first arrived. Stamped afresh,
 * a retry could count a viewer on a second day, or undo a later unlike.
 */
export async function dateByFirstArrival(db: Db, org: string, events: StreamedEvent[]): Promise<void> {
  if (events.length === 0) return;
  const keys = events.map(([type, item, person, , id]) =>
    hash("sha256", [type, item, person, id].join("\n"), "base64url").slice(0, 22),
  );
  // Sorted, so that two batches lock their rows in the same order.
  const { rows } = await sql<{ key: string; micros: number }>`
    insert into event_arrivals (org, key, micros)
    select ${org}, key, min(micros)
    from unnest(${keys}::text[], ${events.map(([, , , micros]) => micros)}::bigint[]) as arrived (key, micros)
    group by key order by key
    on conflict (org, key) do update set micros = event_arrivals.micros
    returning key, micros`.execute(db);
  const firstArrivals = new Map(rows.map(({ key, micros }) => [key, micros]));
  for (const [index, event] of events.entries())
    event[3] = firstArrivals.get(keys[index] as string) as number;
}

export async function forgetOldArrivals(db: Db): Promise<void> {
  await sql`delete from event_arrivals where created_at < now() - make_interval(days => ${RETENTION_DAYS})`.execute(
    db,
  );
}
