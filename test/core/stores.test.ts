import fs from "node:fs";
import { syncBuiltinESMExports } from "node:module";
import { setTimeout } from "node:timers/promises";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { ORDER_LENGTH } from "../../src/platform/cache/cache.ts";
import { openMemoryCache } from "../../src/platform/cache/memory.ts";
import { openRedis } from "../../src/platform/cache/redis.ts";
import { MINUTE } from "../../src/platform/clock.ts";
import { readConfig } from "../../src/platform/config.ts";
import { createLog } from "../../src/platform/log.ts";
import { openStores, type Stores } from "../../src/platform/stores.ts";
import { waitForConsumer } from "../../src/platform/stream/catch-up.ts";
import { splitLongArrays } from "../../src/platform/warehouse/long-arrays.ts";
import { freshEnvironment, ON_SERVERS } from "../support/environment.ts";
import { range } from "../support/records.ts";

// The same tests run on the embedded stores under `npm test`, and on Kafka and Redis under `npm run test:servers`.
const log = createLog("silent");
let stores: Stores;
let environment: Awaited<ReturnType<typeof freshEnvironment>>;

beforeAll(async () => {
  environment = await freshEnvironment();
  stores = await openStores(readConfig(environment.variables), log);
});
afterAll(async () => {
  await stores?.close();
  await environment?.remove();
});

test("the warehouse takes a list that is longer than a server allows one parameter to be", async () => {
  const ids = range(10_000, "página's-0123456789-");
  const query = "SELECT {ids:Array(String)} AS ids, {last:String} IN {ids:Array(String)} AS found";
  const parameters = { ids, last: ids.at(-1) };
  expect(await stores.warehouse.select(query, parameters)).toEqual([{ ids, found: 1 }]);
  for (const value of Object.values(splitLongArrays(query, parameters).query_params))
    expect(Buffer.byteLength(JSON.stringify(value))).toBeLessThan(128 * 1024);
});

describe("the stream", () => {
  const published: string[] = [];

  async function publish(values: string[]) {
    published.push(...values);
    await stores.stream.publish(
      "events",
      values.map((value, n) => ({ key: String(n), value })),
    );
  }

  /** Runs a consumer until it has caught up, and gives what it handled. */
  async function drain(consumer: string, beforeHandling: () => unknown = () => {}) {
    const subscription = { topic: "events", consumer } as const;
    const handled = new Map<string, string>();
    const stop = await stores.stream.consume(subscription, async (batch) => {
      await beforeHandling();
      for (const { position, value } of batch) handled.set(position, value);
    });
    await waitForConsumer(stores.stream, subscription, AbortSignal.timeout(50_000));
    const values = [...handled.values()].sort();
    await stop();
    return values;
  }

  test("gives each consumer every message whole, from the oldest, each at a position of its own", async () => {
    await Promise.all([publish(range(2500, "m")), publish(["same", "same", "製作 😀"])]);
    await publish(["x".repeat(4 * 2 ** 20)]);
    for (const values of await Promise.all([drain("one"), drain("two")])) {
      expect(values.length).toBe(published.length);
      expect(values.join() === published.toSorted().join()).toBe(true);
    }
  });

  test("resumes a consumer where it stopped, until it is forgotten", async () => {
    await publish(["before"]);
    await drain("resuming");
    await publish(["after"]);
    const hasReachedEnd = await stores.stream.watchEnd({ topic: "events", consumer: "resuming" });
    expect(await hasReachedEnd()).toBe(false);
    expect(await drain("resuming", () => setTimeout(50))).toEqual(["after"]);
    expect(await hasReachedEnd()).toBe(true);
    await stores.stream.forget({ topic: "events", consumer: "resuming" });
    expect((await drain("resuming")).length).toBe(published.length);
  });

  test("delivers a batch again until it is handled, whatever the handler throws", async () => {
    await publish(["fragile"]);
    const failures = [new TypeError("fatal to kafkajs"), new Error("retried by kafkajs")];
    const values = await drain("failing", () => {
      if (failures.length > 0) throw failures.pop();
    });
    expect([values.length, failures]).toEqual([published.length, []]);
  });
});

describe("the cache", () => {
  const ordered = (order: number, text: string) =>
    Buffer.from(String(order).padStart(ORDER_LENGTH, "0") + text);

  test("keeps the value with the latest order, in whatever order they are written", async () => {
    const key = "{odd} key* 製作";
    for (const value of [ordered(9, "old"), ordered(10, "new\0"), ordered(2, "slow")]) {
      await stores.cache.setLatest([{ key, value }], MINUTE);
    }
    expect(await stores.cache.get([key, "missing", key])).toEqual([
      ordered(10, "new\0"),
      null,
      ordered(10, "new\0"),
    ]);
    await stores.cache.setLatest([{ key, value: ordered(10, "equal") }], MINUTE);
    expect(await stores.cache.get([key])).toEqual([ordered(10, "equal")]);
    expect(await stores.cache.get([])).toEqual([]);
  });

  test("ORs bits from concurrent writers, growing the value and leaving what was read alone", async () => {
    const or = (...bytes: number[]) =>
      stores.cache.orBits([{ key: "bits", value: Buffer.from(bytes) }], MINUTE);
    await or(1);
    const [before] = await stores.cache.get(["bits"]);
    await Promise.all([or(2, 0, 0x80), or(4), or(1, 0xff)]);
    expect(await stores.cache.get(["bits"])).toEqual([Buffer.of(7, 0xff, 0x80)]);
    expect(before).toEqual(Buffer.of(1));
  });

  test("appends only to values that exist, leaves their expiry, and deletes those that outgrow the limit", async () => {
    const { cache } = stores;
    await cache.replace({ key: "roomy", value: Buffer.of(1) }, MINUTE);
    await cache.replace({ key: "full", value: Buffer.of(1, 2) }, MINUTE);
    await cache.replace({ key: "brief", value: Buffer.of(1) }, 300);
    const keys = ["roomy", "full", "brief", "absent"];
    await cache.append(keys, Buffer.of(0, 0xff), 3);
    await expect
      .poll(() => cache.get(keys), { timeout: 10_000 })
      .toEqual([Buffer.of(1, 0, 0xff), null, null, null]);
  });

  test("replaces a value only if it is the expected one", async () => {
    const swap = (from: number, to: number) =>
      stores.cache.replace({ key: "swapped", value: Buffer.of(to) }, MINUTE, Buffer.of(from));
    await swap(0, 9);
    expect(await stores.cache.get(["swapped"])).toEqual([null]);
    await stores.cache.replace({ key: "swapped", value: Buffer.of(0xff) }, MINUTE);
    await swap(0xff, 2);
    await swap(0xff, 3);
    expect(await stores.cache.get(["swapped"])).toEqual([Buffer.of(2)]);
  });

  test("forgets what expires or is deleted", async () => {
    const entries = range(600, "k").map((key) => ({ key, value: ordered(1, key) }));
    const keys = entries.map(({ key }) => key);
    await stores.cache.setLatest(entries.slice(0, 1), 20);
    await stores.cache.orBits(entries.slice(1, 2), 20);
    await stores.cache.orBits(entries.slice(2), MINUTE);
    await stores.cache.delete(["k2", "missing"]);
    await stores.cache.delete([]);
    await expect
      .poll(() => stores.cache.get(keys), { timeout: 10_000 })
      .toEqual([null, null, null, ...entries.slice(3).map(({ value }) => value)]);
  });

  test("is emptied without touching another installation's keys", async () => {
    const { REDIS_URL, FOYER_NAMESPACE } = environment.variables;
    const other = REDIS_URL ? await openRedis(REDIS_URL, `${FOYER_NAMESPACE}_2`, log) : openMemoryCache();
    onTestFinished(() => other.close());
    for (const cache of [stores.cache, other])
      await cache.orBits([{ key: "k", value: Buffer.of(1) }], MINUTE);
    await stores.cache.clear();
    expect([await stores.cache.get(["k"]), await other.get(["k"])]).toEqual([[null], [Buffer.of(1)]]);
  });
});

test.skipIf(ON_SERVERS)("the embedded database syncs its log to disk on every commit", async () => {
  const syncs = vi.spyOn(fs, "fsyncSync");
  syncBuiltinESMExports();
  onTestFinished(() => {
    syncs.mockRestore();
    syncBuiltinESMExports();
  });
  for (const name of range(5, "commit ")) {
    syncs.mockClear();
    await stores.db.insertInto("installation").values({ name, value: "" }).execute();
    expect(syncs).toHaveBeenCalled();
  }
});
