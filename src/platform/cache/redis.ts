import { type ChainableCommander, Redis } from "ioredis";
import { chunksOf } from "../collections.ts";
import type { Log } from "../log.ts";
import { unavailable } from "../problem.ts";
import { type Cache, type Entry, ORDER_LENGTH } from "./cache.ts";

const SET_LATEST = `
  if redis.call('GETRANGE', KEYS[1], 0, ${ORDER_LENGTH - 1}) <= string.sub(ARGV[1], 1, ${ORDER_LENGTH}) then
    redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
  end`;

const OR_BITS = `
  redis.call('SET', KEYS[2], ARGV[1])
  redis.call('BITOP', 'OR', KEYS[1], KEYS[1], KEYS[2])
  redis.call('DEL', KEYS[2])
  redis.call('PEXPIRE', KEYS[1], ARGV[2])`;

const REPLACE = `
  if not ARGV[3] or redis.call('GET', KEYS[1]) == ARGV[3] then redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2]) end`;

const APPEND = `
  local room = ARGV[2] - #ARGV[1]
  for _, key in ipairs(KEYS) do
    local length = redis.call('STRLEN', key)
    if length > room and length > 0 then redis.call('DEL', key)
    elseif length > 0 then redis.call('APPEND', key, ARGV[1]) end
  end`;

// The label is the set's highest member. `unpack` takes only a few thousand values at once.
const SET_SORTED = `
  if (redis.call('ZREVRANGE', KEYS[1], 0, 0)[1] or '') > ARGV[2] then return end
  redis.call('DEL', KEYS[1])
  redis.call('ZADD', KEYS[1], '+inf', ARGV[2])
  for i = 3, #ARGV, 1000 do redis.call('ZADD', KEYS[1], unpack(ARGV, i, math.min(i + 999, #ARGV))) end
  redis.call('PEXPIRE', KEYS[1], ARGV[1])`;

type Scripts = Record<"setLatest" | "orBits", (...args: (string | Buffer | number)[]) => unknown>;

/** Keeps one pipeline short enough that reads on the same connection are not held up behind it. */
const ENTRIES_PER_PIPELINE = 250;

function refuse(error: unknown): never {
  throw unavailable("cache", error);
}

export async function openRedis(url: string, namespace: string, log: Log): Promise<Cache> {
  // The defaults queue and resend commands through an outage; a disposable cache should fail at once.
  const redis = new Redis(url, {
    lazyConnect: true,
    enableOfflineQueue: false,
    autoResendUnfulfilledCommands: false,
    maxRetriesPerRequest: 0,
    commandTimeout: 2000,
    scripts: { setLatest: { lua: SET_LATEST, numberOfKeys: 1 }, orBits: { lua: OR_BITS, numberOfKeys: 2 } },
  });
  redis.on("error", (err) => log.warn({ err }, "Redis is not answering"));
  // The error listener has reported a failure, and the client keeps trying: the service starts without its cache.
  await redis.connect().catch(() => {});

  const named = (key: string): string => `${namespace}:${key}`;

  async function write(entries: Entry[], queue: (scripts: Scripts, entry: Entry) => unknown): Promise<void> {
    for (const chunk of chunksOf(entries, ENTRIES_PER_PIPELINE)) {
      const pipeline = redis.pipeline() as ChainableCommander & Scripts;
      for (const entry of chunk) queue(pipeline, entry);
      for (const [error] of (await pipeline.exec().catch(refuse)) ?? []) if (error) refuse(error);
    }
  }

  return {
    get: async (keys) => (keys.length === 0 ? [] : redis.mgetBuffer(keys.map(named)).catch(refuse)),
    setLatest: (entries, ttl) =>
      write(entries, (scripts, { key, value }) => scripts.setLatest(named(key), value, ttl)),
    orBits: (entries, ttl) =>
      // The braces put the scratch key in the same cluster slot as the key.
      write(entries, (scripts, { key, value }) => scripts.orBits(named(key), `{${named(key)}}`, value, ttl)),
    async replace({ key, value }, ttl, expected) {
      await redis.eval(REPLACE, 1, named(key), value, ttl, ...(expected ? [expected] : [])).catch(refuse);
    },
    async append(keys, bytes, maxBytes) {
      for (const chunk of chunksOf(keys, ENTRIES_PER_PIPELINE))
        await redis.eval(APPEND, chunk.length, ...chunk.map(named), bytes, maxBytes).catch(refuse);
    },
    async setSorted(key, { label, members }, ttl) {
      const pairs = members.flatMap(({ score, text }) => [score, text]);
      await redis.eval(SET_SORTED, 1, named(key), ttl, label, ...pairs).catch(refuse);
    },
    async getSorted(key, after) {
      const upTo = (last: number) => redis.zrevrange(named(key), 0, last).catch(refuse);
      if (after && ((await upTo(0))[0] ?? "") <= after) return undefined;
      const [label, ...texts] = await upTo(-1);
      return label ? { label, texts } : undefined;
    },
    claim: async (key, ttl) => (await redis.set(named(key), 1, "PX", ttl, "NX").catch(refuse)) !== null,
    async delete(keys) {
      if (keys.length > 0) await redis.unlink(keys.map(named)).catch(refuse);
    },
    async *keys(containing) {
      const match = named(`*${containing.replace(/[\\*?[\]]/g, "\\$&")}*`);
      for await (const keys of redis.scanStream({ match, count: 1000 })) {
        yield (keys as string[]).map((key) => key.slice(named("").length));
      }
    },
    async clear() {
      for await (const keys of redis.scanStream({ match: named("*"), count: 1000 })) {
        if (keys.length > 0) await redis.unlink(keys);
      }
    },
    close: async () => redis.disconnect(),
  };
}
