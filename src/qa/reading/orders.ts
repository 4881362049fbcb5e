import { LRUCache } from "lru-cache";
import { type Cache, highestFirst } from "../../platform/cache/cache.ts";
import { type Clock, MINUTE, SECOND } from "../../platform/clock.ts";
import { coalesce } from "../../platform/coalesce.ts";
import { ensure } from "../../platform/collections.ts";
import type { Db } from "../../platform/database/database.ts";
import { within } from "../../platform/deadline.ts";
import type { Log } from "../../platform/log.ts";
import { notFound } from "../../platform/problem.ts";
import type { Stamps } from "../lookups.ts";
import { buildSortedSets, type Order, parseOrder } from "./order.ts";

export interface Orders {
  /** Never behind in content. Its scores are behind only while someone else is rebuilding it. */
  of(org: string, question: string, stamps: Stamps): Order | Promise<Order>;
  /** True for the one caller, of all processes, who should build this stamp. */
  claim(org: string, question: string, stamp: number): Promise<boolean>;
  /** Builds the orders from the database, and stores them for all processes. */
  rebuild(org: string, questions: string[]): Promise<void>;
  forget(org: string, questions: string[]): Promise<void>;
}

export const ORDER_EXPIRES_MS = MINUTE;
const KEPT_MS = 10 * MINUTE;
const CLAIM_MS = 2 * SECOND;
/** The database has everything, so a slow cache is not worth more of a wait. */
export const CACHE_WAIT_MS = 250;
const MAX_HELD_POSTS = 200_000;

const keyOf = (org: string, question: string): string => `qa:order:${org}${question}`;

/** An order is looked for in this process, then in the cache's sorted set, and last in the database. */
export function createOrders(services: { db: Db; cache: Cache; clock: Clock; log: Log }): Orders {
  const { db, cache, clock, log } = services;
  const held = new LRUCache<string, Order>({
    maxSize: MAX_HELD_POSTS,
    // The pages that are made from an order live as long as it does, and weigh more than its entries.
    sizeCalculation: ({ answers }) => answers.length + 100,
  });
  const refreshers = new LRUCache<string, (stamps: Stamps) => Promise<Order>>({ max: 2000 });

  const isExpired = ({ builtAt }: Order): boolean => clock() - builtAt > ORDER_EXPIRES_MS;

  function hold(key: string, order: Order): void {
    if (order.label > (held.peek(key)?.label ?? "")) held.set(key, order);
  }

  const claim: Orders["claim"] = (org, question, stamp) =>
    within(CACHE_WAIT_MS, cache.claim(`qa:claim:${org}${stamp}:${question}`, CLAIM_MS)).catch(() => true);

  async function rebuild(org: string, questions: string[]): Promise<void> {
    const stored = [...(await buildSortedSets(db, org, questions, clock()))].map(([question, set]) => {
      hold(keyOf(org, question), parseOrder(set.label, highestFirst(set.members)));
      return cache.setSorted(keyOf(org, question), set, KEPT_MS);
    });
    await within(CACHE_WAIT_MS, Promise.all(stored)).catch((err) =>
      log.warn({ err }, "an order was not cached"),
    );
  }

  async function refresh(org: string, question: string, wanted: Stamps[]): Promise<Order> {
    const key = keyOf(org, question);
    const { stamp, contentStamp } = wanted.reduce((latest, next) =>
      next.stamp > latest.stamp ? next : latest,
    );
    const isGood = (order?: Order): boolean => !!order && order.stamp >= stamp && !isExpired(order);

    if (!isGood(held.get(key))) {
      const stored = await within(CACHE_WAIT_MS, cache.getSorted(key, held.get(key)?.label)).catch(() => {});
      if (stored) hold(key, parseOrder(stored.label, stored.texts));
    }
    const copy = held.get(key);
    const canServe = copy && copy.stamp >= contentStamp;
    if (!isGood(copy) && (!canServe || (await claim(org, question, stamp)))) await rebuild(org, [question]);
    const order = held.get(key) ?? (canServe && copy);
    if (!order) throw notFound("question");
    return order;
  }

  return {
    claim,
    rebuild,
    of(org, question, stamps) {
      const key = keyOf(org, question);
      const order = held.get(key);
      const isCurrent = order && order.stamp >= stamps.stamp;
      if (isCurrent && !isExpired(order)) return order;
      const refreshing = ensure(refreshers, key, () =>
        coalesce((wanted: Stamps[]) => refresh(org, question, wanted)),
      )(stamps);
      if (!isCurrent) return refreshing;
      refreshing.catch((err) => log.warn({ err }, "an expired order was not rebuilt"));
      return order;
    },
    async forget(org, questions) {
      const keys = questions.map((question) => keyOf(org, question));
      for (const key of keys) held.delete(key);
      await cache.delete(keys);
    },
  };
}
