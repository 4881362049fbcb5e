import { LRUCache } from "lru-cache";
import type { MarkSet, Marks } from "../home/marks.ts";
import type { AsPerson, Resident } from "../permissions/permissions.ts";
import type { ReadKey } from "../platform/cache/batched-reader.ts";
import type { Cache } from "../platform/cache/cache.ts";
import { type Clock, HOUR } from "../platform/clock.ts";
import { coalesce } from "../platform/coalesce.ts";
import { ensure } from "../platform/collections.ts";
import type { Db } from "../platform/database/database.ts";
import type { Patience } from "../platform/deadline.ts";
import {
  Entry,
  type EntryRow,
  latestFirst,
  type Position,
  readBroadcasts,
  readEntries,
  readTimeline,
} from "./entries.ts";
import {
  broadcastKey,
  horizonOf,
  idsIn,
  isUsable,
  rebuildList,
  signatureOf,
  timelineKey,
} from "./id-lists.ts";

export interface Timeline {
  /** Latest first. */
  entries: Entry[];
  /** Where the database must take over. Nothing if there is no more. */
  horizon: Position | undefined;
}

export interface Timelines {
  /** The person's list and the broadcasts of those they follow, merged. */
  of(caller: AsPerson, patience: Patience): Promise<Timeline>;
  /** The stretch after a position, from the database. */
  after(caller: AsPerson, position: Position): Promise<Timeline>;
}

interface Merged extends Timeline {
  own: number;
  broadcasts: number;
  follows: number;
}

interface Services {
  db: Db;
  cache: Cache;
  readKey: ReadKey;
  marks: Marks;
  clock: Clock;
}

const STRETCH = 250;
/** For someone who reads less than this share of the spaces, whole stretches would be loaded for nothing. */
const SMALL_SHARE = 0.1;
/** The name in `degraded`. */
const PART = "timeline";
const BEGINNING: Position = { at: Date.UTC(9999, 0), id: 0 };

/** What a process holds of one organisation's timelines. */
class Held {
  readonly broadcastKey: string;
  readonly merged = new LRUCache<string, Merged>({
    maxSize: 5_000_000,
    sizeCalculation: ({ entries }) => entries.length + 50,
    ttl: HOUR,
  });
  readonly #entries = new LRUCache<number, Entry>({ maxSize: 100_000, sizeCalculation: () => 1 });
  readonly #read: (ids: number[]) => Promise<Map<number, Entry>>;

  constructor(db: Db, org: string) {
    this.broadcastKey = broadcastKey(org);
    this.#read = coalesce(async (wanted: number[][]) => {
      const rows = await readEntries(db, org, [...new Set(wanted.flat())]);
      return new Map(this.adopt(rows).map((entry) => [entry.id, entry]));
    });
  }

  adopt(rows: EntryRow[]): Entry[] {
    return rows.map((row) => ensure(this.#entries, row.id, () => new Entry(row)));
  }

  /** Each once. An id whose entry has been erased is left out. */
  async resolve(ids: number[]): Promise<Entry[]> {
    const found: Entry[] = [];
    const missing: number[] = [];
    for (const id of new Set(ids)) {
      const entry = this.#entries.get(id);
      if (entry) found.push(entry);
      else missing.push(id);
    }
    if (missing.length === 0) return found;
    const read = await this.#read(missing);
    return found.concat(missing.flatMap((id) => read.get(id) ?? []));
  }
}

async function merge(held: Held, lists: Buffer[], person: string, followed?: MarkSet): Promise<Timeline> {
  const [horizon] = lists.flatMap((list) => horizonOf(list) ?? []).sort(latestFirst);
  const entries = (await held.resolve(lists.map(idsIn).reduce((all, ids) => all.concat(ids)))).filter(
    (entry) =>
      (entry.author === person ? entry.kind === "post" : followed?.has(entry.author)) &&
      (!horizon || latestFirst(entry, horizon) <= 0),
  );
  return { entries: entries.sort(latestFirst), horizon };
}

export function createTimelines({ db, cache, readKey, marks, clock }: Services): Timelines {
  const heldByResident = new WeakMap<Resident, Held>();
  const heldFor = ({ org, resident }: AsPerson): Held =>
    heldByResident.getOrInsertComputed(resident, () => new Held(db, org));
  const rebuildingBroadcasts = new WeakMap<Held, (stored: Buffer | null) => Promise<Buffer>>();

  function rebuildOwn(
    held: Held,
    { org, viewer: { person }, versions }: AsPerson,
    stored: Buffer | null,
  ): Promise<Buffer> {
    const now = clock();
    return rebuildList(
      cache,
      { key: timelineKey(org, person.id), stored, now, follows: versions.marks },
      async (length) => held.adopt(await readTimeline(db, person.id, { org, now, length })),
    );
  }

  /** Everyone in the organisation needs this one, so they share a rebuild. */
  function rebuildBroadcasts(held: Held, org: string, stored: Buffer | null): Promise<Buffer> {
    return rebuildingBroadcasts.getOrInsertComputed(held, () =>
      coalesce((seen: (Buffer | null)[]) => {
        const now = clock();
        return rebuildList(
          cache,
          { key: held.broadcastKey, stored: seen.at(-1) ?? null, now, follows: 0 },
          async (length) => held.adopt(await readBroadcasts(db, { org, now, length })),
        );
      }),
    )(stored);
  }

  async function fromCache(caller: AsPerson): Promise<Timeline> {
    const held = heldFor(caller);
    const person = caller.viewer.person.id;
    let [own, broadcasts, { followedPerson }] = await Promise.all([
      readKey(timelineKey(caller.org, person)),
      readKey(held.broadcastKey),
      marks.of(caller),
    ]);
    const now = clock();
    const follows = followedPerson?.version ?? 0;
    if (!isUsable(own, now, follows)) own = await rebuildOwn(held, caller, own);
    if (!isUsable(broadcasts, now, 0)) broadcasts = await rebuildBroadcasts(held, caller.org, broadcasts);

    const kept = held.merged.get(person);
    if (
      kept?.own === signatureOf(own) &&
      kept.broadcasts === signatureOf(broadcasts) &&
      kept.follows === follows
    )
      return kept;
    const { entries, horizon } = await merge(held, [own, broadcasts], person, followedPerson);
    const merged = { entries, horizon, own: signatureOf(own), broadcasts: signatureOf(broadcasts), follows };
    held.merged.set(person, merged);
    return merged;
  }

  return {
    of: (caller, patience) =>
      fromCache(caller).catch((error) => patience.giveUp(PART, error) ?? { entries: [], horizon: BEGINNING }),
    async after(caller, after) {
      const stretch = { org: caller.org, now: clock(), after, length: STRETCH };
      const readable = caller.viewer.spacesAs("reader");
      const seesLittle = readable.length < SMALL_SHARE * caller.resident.access.spaces.size;
      const rows = await readTimeline(
        db,
        caller.viewer.person.id,
        stretch,
        seesLittle ? readable : undefined,
      );
      const entries = heldFor(caller).adopt(rows);
      return { entries, horizon: entries[STRETCH - 1] };
    },
  };
}
