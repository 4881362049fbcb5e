import { sql } from "kysely";
import { Counter, Histogram, type Registry } from "prom-client";
import { itemAnnouncementSchema } from "../catalog/item-announcements.ts";
import { readSettings } from "../catalog/settings.ts";
import type { Cache } from "../platform/cache/cache.ts";
import { type Clock, SECOND } from "../platform/clock.ts";
import { chunksOf } from "../platform/collections.ts";
import type { Db } from "../platform/database/database.ts";
import type { ItemRef } from "../platform/item-ref.ts";
import type { Log } from "../platform/log.ts";
import { parseOrSetAside } from "../platform/stream/rejects.ts";
import type { Delivery, Subscription } from "../platform/stream/stream.ts";
import { type EntryRow, readPending, recordEntries } from "./entries.ts";
import { appendIds, broadcastKey, timelineKey } from "./id-lists.ts";

export const FANNING_OUT: Subscription = { topic: "items", consumer: "fan-out" };

const REFS_PER_ROUND = 2000;
/** Their lists of followers are in memory together. */
const AUTHORS_PER_QUERY = 25;

interface Services {
  db: Db;
  cache: Cache;
  clock: Clock;
  log: Log;
  metrics: Registry;
}

/** Each author's followers, and one more than the limit if they have too many. */
async function readFollowers(db: Db, org: string, authors: string[], limit: number): Promise<string[][]> {
  // An id holds no line break, and splitting one text is far quicker than parsing rows or an array.
  const { rows } = await sql<{ followers: string | null }>`
    select (
      select string_agg(person, e'\n') from (
        select person from marks where org = ${org} and target = author and kind = 'followedPerson' and present
        limit ${limit + 1}
      ) as follower
    ) as followers from unnest(${authors}::text[]) with ordinality as wanted (author, place) order by place
  `.execute(db);
  return rows.map(({ followers }) => followers?.split("\n") ?? []);
}

const idsOf = (entries: EntryRow[]): number[] => entries.map(({ id }) => id);

/** Handles announcements of changed items. Each entry is either copied or broadcast, whatever the limit becomes later. */
export function createFanOut(services: Services): (batch: Delivery[]) => Promise<void> {
  const { db, cache, clock, metrics } = services;
  const lag = new Histogram({
    name: "foyer_fan_out_lag_seconds",
    help: "Time from a change to an item until its entries are in the timelines.",
    buckets: [0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 1800],
    registers: [metrics],
  });
  const deliveries = new Counter({
    name: "foyer_fan_out_deliveries_total",
    help: "Entries offered to followers' timelines.",
    registers: [metrics],
  });

  async function mark(entries: EntryRow[], change: { pending: false } | { broadcast: true }): Promise<void> {
    await db
      .updateTable("timeline_entries")
      .set(change)
      .where("id", "=", sql<number>`any(${idsOf(entries)}::bigint[])`)
      .execute();
  }

  async function deliver(
    org: string,
    entries: EntryRow[],
    followers: string[],
    limit: number,
  ): Promise<void> {
    if (followers.length > limit) {
      // First in the database, which is what a rebuild of the list reads.
      await mark(entries, { broadcast: true });
      return appendIds(cache, [broadcastKey(org)], idsOf(entries));
    }
    const keys = followers.map((follower) => timelineKey(org, follower));
    await appendIds(cache, keys, idsOf(entries));
    deliveries.inc(keys.length * entries.length);
    // Posting has done this already, unless the cache was away.
    const posts = entries.filter(({ item }) => item.startsWith("post:"));
    if (posts[0]) await appendIds(cache, [timelineKey(org, posts[0].author)], idsOf(posts));
  }

  async function fanOut(org: string, refs: ItemRef[]): Promise<void> {
    await recordEntries(db, org, refs, clock());
    const pending = await readPending(db, org, refs);
    if (pending.length === 0) return;
    const { fanOutLimit } = await readSettings(db, org);
    const byAuthor = Map.groupBy(pending, ({ author }) => author);

    // The next authors' followers are read while the cache works on these.
    let delivering: Promise<unknown> = Promise.resolve();
    for (const authors of chunksOf([...byAuthor.keys()], AUTHORS_PER_QUERY)) {
      const [followers] = await Promise.all([readFollowers(db, org, authors, fanOutLimit), delivering]);
      delivering = Promise.all(
        authors.map((author, index) =>
          deliver(org, byAuthor.get(author) ?? [], followers[index] ?? [], fanOutLimit),
        ),
      );
    }
    await delivering;
    await mark(pending, { pending: false });
  }

  return async (batch) => {
    const announcements = await parseOrSetAside(services, FANNING_OUT.topic, itemAnnouncementSchema, batch);
    const refsByOrg = new Map<string, ItemRef[]>();
    for (const { org, refs } of announcements) refsByOrg.getOrInsert(org, []).push(...refs);
    for (const [org, refs] of refsByOrg)
      for (const round of chunksOf([...new Set(refs)], REFS_PER_ROUND)) await fanOut(org, round);
    for (const { sent } of announcements) if (sent) lag.observe(Math.max(Date.now() - sent, 0) / SECOND);
  };
}
