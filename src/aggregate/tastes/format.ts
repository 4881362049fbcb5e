import { crc32 } from "node:zlib";
import { ORDER_LENGTH } from "../../platform/cache/cache.ts";
import { DAY, SECOND } from "../../platform/clock.ts";
import { encodePart } from "../list-format.ts";

export const DIMENSIONS = 48;
/** A direction is a vector of at most this length, in signed bytes. */
export const UNIT = 127;
export const FAVOURITES = 4;
/** A taste is learnt from the reads of this long, and lapses when the last of them is older. */
export const TASTE_WINDOW = 90 * DAY;

/** What one person tends to read, in about 100 bytes. It names no page. */
export interface Taste {
  /** Directions can be compared only if they were learnt together. A later edition is greater. */
  edition: number;
  lastReadAt: number;
  /** The `tagOf` of each favourite author and space. */
  favourites: number[];
  /** People who read alike point the same way. */
  direction: Int8Array;
}

const EDITION = ORDER_LENGTH;
const LAST_READ = EDITION + 8;
const DIRECTION = LAST_READ + 4;
const TAGS = DIRECTION + DIMENSIONS;

export function tasteKey(org: string, person: string): string {
  return `taste:${org}:${person}`;
}

/** Small enough for V8 to keep as an integer. */
export function tagOf(kind: "author" | "space", id: string): number {
  return crc32(`${kind}:${id}`) >>> 2;
}

export function encodeTaste({ edition, lastReadAt, favourites, direction }: Taste): Buffer {
  const value = Buffer.concat([encodePart(edition, "")], TAGS + 4 * favourites.length);
  value.writeDoubleLE(edition, EDITION);
  value.writeUInt32LE(lastReadAt / SECOND, LAST_READ);
  value.set(direction, DIRECTION);
  for (const [index, tag] of favourites.entries()) value.writeInt32LE(tag, TAGS + 4 * index);
  return value;
}

export function decodeTaste(value: Buffer): Taste {
  const favourites: number[] = [];
  for (let offset = TAGS; offset < value.length; offset += 4) favourites.push(value.readInt32LE(offset));
  return {
    edition: value.readDoubleLE(EDITION),
    lastReadAt: value.readUInt32LE(LAST_READ) * SECOND,
    favourites,
    direction: new Int8Array(value.buffer, value.byteOffset + DIRECTION, DIMENSIONS),
  };
}
