import { coalesce } from "../coalesce.ts";
import { within } from "../deadline.ts";
import type { Cache } from "./cache.ts";

export type ReadKey = (key: string) => Promise<Buffer | null>;

/** Requests that arrive together share one round trip and one timer. */
export function createBatchedReader(cache: Cache, timeoutMs: number): ReadKey {
  const readTogether = coalesce(async (wanted: string[]) => {
    const keys = [...new Set(wanted)];
    const values = await within(timeoutMs, cache.get(keys));
    return new Map(keys.map((key, index) => [key, values[index]]));
  });
  return (key) => readTogether(key).then((values) => values.get(key) ?? null);
}
