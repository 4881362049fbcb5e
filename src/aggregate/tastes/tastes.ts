import { setImmediate } from "node:timers/promises";
import { readSettings } from "../../catalog/settings.ts";

import { type Clock, DAY, HOUR } from "../../platform/clock.ts";
import { chunksOf } from "../../platform/collections.ts";
import { anyOf } from "../../platform/database/database.ts";
import type { Stores } from "../../platform/stores.ts";
import { copyCatalog } from "../catalog-copy.ts";
import { nextOrder } from "../list-format.ts";
import { directionsOf } from "./directions.ts";
import { favouritesAmong } from "./favourites.ts";
import { encodeTaste, tagOf, tasteKey } from "./format.ts";
import { recentReads } from "./recent-reads.ts";

export interface Tastes {
  /** Learns the taste of everyone who has read lately. The organisation's next ranking uses them. */
  learn(org: string): Promise<void>;
  /** The same, unless a process has lately begun to. Tells whether it learnt any. */
  learnIfDue(org: string): Promise<boolean>;
  forget(org: string, people: string[]): Promise<void>;
}

const LEARN_EVERY = 6 * HOUR;
/** Outlasts a holiday, during which an idle organisation learns nothing. */
const LIFETIME = 21 * DAY;
const LEAST_READS = { author: 2, space: 3 };
const PEOPLE_PER_WRITE = 1000;

type Services = Pick<Stores, "db" | "runPrepared" | "warehouse" | "cache">;

export function createTastes(services: Services, clock: Clock): Tastes {
  const { db, cache } = services;
  const claimKey = (org: string) => `tastes-learnt:${org}`;
  const forget: Tastes["forget"] = (org, people) =>
    cache.delete(people.map((person) => tasteKey(org, person)));

  /** An erasure may have cleared the cache while these were being learnt. */
  async function forgetTheErased(org: string, people: string[]): Promise<void> {
    const rows = await db
      .selectFrom("people")
      .select("id")
      .where("org", "=", org)
      .where("id", "=", anyOf(people))
      .where("deleted", "=", false)
      .execute();
    const present = new Set(rows.map(({ id }) => id));
    await forget(
      org,
      people.filter((person) => !present.has(person)),
    );
  }

  async function learnAll(org: string): Promise<boolean> {
    if (!(await readSettings(db, org)).ranking.personalOrder) return false;
    const order = await nextOrder(db);
    await copyCatalog(services, [org]);
    const { pages, readers } = await recentReads(services, org, clock());
    if (readers.length === 0) return false;

    const everyone = readers.map(({ reads }) => reads);
    const directions = await directionsOf(everyone, pages.length);
    const finders = (["author", "space"] as const).map((kind) =>
      favouritesAmong(
        everyone,
        pages.map((page) => tagOf(kind, page[kind])),
        LEAST_READS[kind],
      ),
    );
    for (const chunk of chunksOf([...readers.entries()], PEOPLE_PER_WRITE)) {
      const entries = chunk.map(([index, { person, lastReadAt, reads }]) => ({
        key: tasteKey(org, person),
        value: encodeTaste({
          edition: order,
          lastReadAt,
          favourites: finders.flatMap((find) => find(reads)),
          direction: directions[index] as Int8Array,
        }),
      }));
      await cache.setLatest(entries, LIFETIME);
      await forgetTheErased(
        org,
        chunk.map(([, { person }]) => person),
      );
      await setImmediate();
    }
    return true;
  }

  return {
    forget,
    async learn(org) {
      if (await learnAll(org)) await cache.claim(claimKey(org), LEARN_EVERY);
    },
    async learnIfDue(org) {
      if (!(await cache.claim(claimKey(org), LEARN_EVERY))) return false;
      let learnt = false;
      try {
        learnt = await learnAll(org);
        return learnt;
      } finally {
        if (!learnt) await cache.delete([claimKey(org)]);
      }
    },
  };
}
