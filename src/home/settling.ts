import { randomBytes } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import { COUNTING } from "../aggregate/event-consumer.ts";
import type { Cache } from "../platform/cache/cache.ts";
import { DAY, SECOND } from "../platform/clock.ts";
import { ensure } from "../platform/collections.ts";
import { unavailable } from "../platform/problem.ts";
import { waitForConsumer } from "../platform/stream/catch-up.ts";
import type { Stream } from "../platform/stream/stream.ts";

/** Random bytes that name the time since the cache was last emptied. Two writers only make a third name. */
const EPOCH_KEY = "read:epoch";
const LIFETIME = 3650 * DAY;

function waitForCounting(stream: Stream): Promise<void> {
  return waitForConsumer(stream, COUNTING, AbortSignal.timeout(5 * SECOND));
}

/**
 * Returns a function that resolves once the warehouse has every view whose bits may have been lost with the cache.
 * That is noted for one epoch, so a wait that began before the cache was emptied says nothing about the time after.
 */
export function createSettling(cache: Cache, stream: Stream): () => Promise<void> {
  const waits = new Map<string, Promise<void>>();

  async function currentEpoch(): Promise<string> {
    let [epoch] = await cache.get([EPOCH_KEY]);
    if (!epoch) {
      await cache.orBits([{ key: EPOCH_KEY, value: randomBytes(32) }], LIFETIME);
      [epoch] = await cache.get([EPOCH_KEY]);
    }
    if (!epoch) throw unavailable("cache");
    return epoch.toString("base64url");
  }

  async function waitOnce(key: string): Promise<void> {
    if ((await cache.get([key]))[0]) return;
    await waitForCounting(stream);
    await cache.orBits([{ key, value: Buffer.of(1) }], LIFETIME);
  }

  return async () => {
    const key = `read:settled:${await currentEpoch()}`;
    await ensure(waits, key, () => waitOnce(key).finally(() => waits.delete(key)));
  };
}

/** Bits that this process failed to set are missing from filters that look complete, until the consumer has set them. */
export function trackMissedWrites(stream: Stream): {
  note(error: unknown): never;
  areOutstanding(): boolean;
} {
  let missed = 0;
  let madeGood = 0;

  async function watch(): Promise<void> {
    while (madeGood < missed) {
      const upTo = missed;
      try {
        await waitForCounting(stream);
        madeGood = upTo;
      } catch {
        await setTimeout(SECOND, undefined, { ref: false });
      }
    }
  }

  return {
    note(error) {
      if (missed++ === madeGood) void watch();
      throw error;
    },
    areOutstanding: () => madeGood < missed,
  };
}
