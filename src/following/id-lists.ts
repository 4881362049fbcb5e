import { randomBytes } from "node:crypto";
import type { Cache } from "../platform/cache/cache.ts";
import { DAY, MINUTE } from "../platform/clock.ts";
import type { Position } from "./entries.ts";

/**
 * A timeline in the cache is a header and then the ids of entries, all as numbers of six bytes. Fan-out only appends, to
 * lists that exist: readers sort the ids and drop repeats, so late and repeated deliveries are harmless. A list that is
 * full is dropped, and the next read rebuilds it with room to spare.
 */
const WIDTH = 6;
const HEADER = ["token", "builtAt", "follows", "horizonAt", "horizonId"] as const;
const HEADER_BYTES = HEADER.length * WIDTH;

export const MAX_IDS = 800;
const REBUILT_IDS = 500;
/** Only a rebuild renews a list, so that of someone who stays away this long expires, and fan-out skips them. */
const INACTIVE_AFTER = 30 * DAY;
const REBUILD_AFTER = DAY;

export const timelineKey = (org: string, person: string): string => `timeline:${org}:${person}`;
/** What authors with more followers than the limit wrote. */
export const broadcastKey = (org: string): string => `broadcasts:${org}`;

const field = (list: Buffer, name: (typeof HEADER)[number]): number =>
  list.readUIntBE(HEADER.indexOf(name) * WIDTH, WIDTH);

function encode(numbers: number[]): Buffer {
  const bytes = Buffer.alloc(numbers.length * WIDTH);
  for (const [index, number] of numbers.entries()) bytes.writeUIntBE(number, index * WIDTH, WIDTH);
  return bytes;
}

/** Two values of a key with the same signature hold the same ids. */
export const signatureOf = (list: Buffer): number => field(list, "token") + list.length;

/** False while it is being rebuilt, and when it is from before the version `follows` of the person's follows. */
export function isUsable(list: Buffer | null, now: number, follows: number): list is Buffer {
  return list !== null && now - field(list, "builtAt") < REBUILD_AFTER && field(list, "follows") >= follows;
}

export function idsIn(list: Buffer): number[] {
  const ids: number[] = [];
  for (let offset = HEADER_BYTES; offset < list.length; offset += WIDTH)
    ids.push(list.readUIntBE(offset, WIDTH));
  return ids;
}

/** The list is complete down to this entry. Nothing if it is complete to the end. */
export function horizonOf(list: Buffer): Position | undefined {
  const id = field(list, "horizonId");
  return id === 0 ? undefined : { at: field(list, "horizonAt"), id };
}

export function appendIds(cache: Cache, keys: string[], ids: number[]): Promise<void> {
  return cache.append(keys, encode(ids), HEADER_BYTES + MAX_IDS * WIDTH);
}

/**
 * The stored value, or a placeholder if there is none, is replaced only if nothing was appended to it since before the
 * database was read. So a list lacks no entry: a delivery either came before the read, or finds a list to append to.
 */
export async function rebuildList(
  cache: Cache,
  { key, stored, now, follows }: { key: string; stored: Buffer | null; now: number; follows: number },
  read: (length: number) => Promise<Position[]>,
): Promise<Buffer> {
  const token = randomBytes(WIDTH).readUIntBE(0, WIDTH);
  const before = stored ?? encode([token, 0, 0, 0, 0]);
  if (!stored) await cache.replace({ key, value: before }, MINUTE);
  const entries = await read(REBUILT_IDS);
  const horizon = entries[REBUILT_IDS - 1];
  const value = encode([
    token,
    now,
    follows,
    horizon?.at ?? 0,
    horizon?.id ?? 0,
    ...entries.map(({ id }) => id),
  ]);
  await cache.replace({ key, value }, INACTIVE_AFTER, before);
  return value;
}
