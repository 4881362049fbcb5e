import { setTimeout } from "node:timers/promises";
import { markRankingsStale } from "../catalog/stale-rankings.ts";
import type { ErasedEvents } from "../ingest/erased-events.ts";
import { type EventMessage, eventMessageSchema } from "../ingest/events.ts";
import type { Db } from "../platform/database/database.ts";
import type { Log } from "../platform/log.ts";
import { parseOrSetAside } from "../platform/stream/rejects.ts";
import type { Delivery, Subscription } from "../platform/stream/stream.ts";
import type { Warehouse } from "../platform/warehouse/warehouse.ts";

export const COUNTING: Subscription = { topic: "events", consumer: "counting" };

/** Each insert makes parts that ClickHouse must merge, so a trickle is inserted a few times a second at most. */
const SMALL_INSERT = { rows: 10_000, gapMs: 250 };

export function insertEvents(warehouse: Warehouse, messages: EventMessage[]): Promise<void> {
  const rows: unknown[][] = [];
  for (const { org, events } of messages) {
    // The prefix keeps a reported id apart from a time.
    for (const [type, item, person, micros, id] of events)
      rows.push([org, type, item, person, micros, id ? `#${id}` : `${micros}`]);
  }
  return warehouse.insert("events", ["org", "type", "item", "person", "micros", "id"], rows);
}

interface Services {
  db: Db;
  warehouse: Warehouse;
  log: Log;
  erasedEvents: ErasedEvents;
  rememberReads(messages: EventMessage[]): Promise<void>;
}

export type EventHandler = (batch: Delivery[], options?: { isReplay: boolean }) => Promise<void>;

/** Every step is idempotent, so a batch that fails half-way is simply handled again. */
export function createEventHandler(services: Services): EventHandler {
  const { db, warehouse, erasedEvents, rememberReads } = services;
  let lastInsertAt = Number.NEGATIVE_INFINITY;

  return async (batch, options) => {
    const parsed = await parseOrSetAside(services, "events", eventMessageSchema, batch);
    const messages = await erasedEvents.drop(parsed);
    const rows = messages.reduce((total, { events }) => total + events.length, 0);
    if (rows === 0) return;
    const wait = lastInsertAt + SMALL_INSERT.gapMs - performance.now();
    if (rows < SMALL_INSERT.rows && wait > 0) await setTimeout(wait);
    lastInsertAt = performance.now();

    await insertEvents(warehouse, messages);
    const orgs = messages.map(({ org }) => org);
    // Bits after rows: if the cache is emptied in between, a rebuild from the warehouse finds these reads.
    await Promise.all([markRankingsStale(db, orgs), rememberReads(messages)]);
    // An erasure waits for the counting consumer's batch, but knows nothing of a replay's.
    if (options?.isReplay) await erasedEvents.eraseAgain(messages);
  };
}
