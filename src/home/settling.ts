import { randomBytes } from "node:crypto";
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
    await waitForConsumer(stream, COUNTING, AbortSignal.timeout(5 * SECOND));
    await cache.orBits([{ key, value: Buffer.of(1) }], LIFETIME);
  }

  return async () => {
    const key = `read:settled:${await currentEpoch()}`;
    await ensure(waits, key, () => waitOnce(key).finally(() => waits.delete(key)));
  };
}
