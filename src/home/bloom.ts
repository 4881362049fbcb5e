import bloomFilters from "bloom-filters";
import { LRUCache } from "lru-cache";
import { ensure } from "../platform/collections.ts";
import type { ItemRef } from "../platform/item-ref.ts";

/**
 * A filter is one byte of flags and then layers of growing capacity, each a Bloom filter at a fixed offset.
 * The string is only as long as the layers in use, so a light reader costs 500 bytes, and it grows by setting bits alone.
 */
const CAPACITIES = [300, 900, 2700, 8100, 24_300, 72_900];
/** Per layer; all six together stay under 1%. */
const FALSE_POSITIVE_RATE = 0.0015;
/** Room left for a concurrent writer that chose the same layer. */
const HEADROOM = 1.25;

let nextByte = 1;
const LAYERS = CAPACITIES.map((capacity) => {
  const { size, _nbHashes: hashCount } = bloomFilters.BloomFilter.create(capacity, FALSE_POSITIVE_RATE);
  const start = nextByte;
  nextByte += Math.ceil(size / 8);
  return { capacity, size, hashCount, start, end: nextByte };
});
type Layer = (typeof LAYERS)[number];

const HASH_COUNT = (LAYERS[0] as Layer).hashCount;
const LAYER_STARTS = Int32Array.from(LAYERS, ({ start }) => start);
const hashing = new bloomFilters.Hashing();
/** The library takes 0 for no seed, and uses the low 32 bits of any other. */
const SEED_ZERO = 2 ** 32;

// A hash takes as long as a whole home page, so it is done once per item and not per request or event.
const codes = new LRUCache<ItemRef, number>({ max: 200_000 });

/** What a filter knows an item by: the low half of its xxHash64. */
export const codeOf = (item: ItemRef): number =>
  ensure(codes, item, () => hashing.serialize(item, SEED_ZERO));
/** The same in the warehouse, so that rebuilding a history of thousands of items hashes nothing here. */
export const CODE_OF_ITEM = "toUInt32(xxHash64(item))";

/** An item's bit positions in every layer. */
export type Fingerprint = Int32Array;

const newFingerprint = (): Fingerprint => new Int32Array(LAYERS.length * HASH_COUNT);
/** 2^32 divided by the golden ratio, which turns a code into a second one that is unlike it. */
const SCRAMBLE = 0x9e3779b1;

/** Fills in the positions in the layers from `first` up to `end`. */
function locate(code: number, positions: Fingerprint, first: number, end: number): Fingerprint {
  const second = Math.imul(code, SCRAMBLE) >>> 0;
  for (let layer = first; layer < end; layer++) {
    const { start, size } = LAYERS[layer] as Layer;
    for (let i = 0; i < HASH_COUNT; i++)
      positions[layer * HASH_COUNT + i] =
        start * 8 + hashing.doubleHashing(i, code % size, second % size, size);
  }
  return positions;
}

export function fingerprintOf(item: ItemRef): Fingerprint {
  return locate(codeOf(item), newFingerprint(), 0, LAYERS.length);
}

function layersIn(filter: Uint8Array): number {
  let count = 0;
  while (count < LAYER_STARTS.length && (LAYER_STARTS[count] as number) < filter.length) count++;
  return count;
}

export function mayHold(filter: Uint8Array, fingerprint: Fingerprint): boolean {
  // The largest layer holds most of the items, so it goes first.
  for (let end = layersIn(filter) * HASH_COUNT; end > 0; end -= HASH_COUNT) {
    let i = end - HASH_COUNT;
    for (; i < end; i++) {
      const bit = fingerprint[i] as number;
      if (((filter[bit >> 3] as number) & (1 << (bit & 7))) === 0) break;
    }
    if (i === end) return true;
  }
  return false;
}

/** An entry of a shared list, which keeps its fingerprint once a filter has been asked about it. */
export interface Readable {
  readonly ref: ItemRef;
  fingerprint: Fingerprint | undefined;
}

export function wasRead(filter: Uint8Array, entry: Readable): boolean {
  entry.fingerprint ??= fingerprintOf(entry.ref);
  return mayHold(filter, entry.fingerprint);
}

const BITS_IN_BYTE = Uint8Array.from(
  { length: 256 },
  (_, byte) => byte.toString(2).replaceAll("0", "").length,
);

/** Estimated from the share of bits that are set, so there is no counter to keep in step. */
function itemsIn(filter: Uint8Array, { start, end, size }: Layer): number {
  let set = 0;
  for (let i = start, stop = Math.min(end, filter.length); i < stop; i++)
    set += BITS_IN_BYTE[filter[i] as number] as number;
  return (-size / HASH_COUNT) * Math.log(1 - set / size);
}

const scratch = newFingerprint();

/** The bits to OR into a filter so that it holds all the items. It has no layers if the filter holds them already. */
export function bitsToAdd(filter: Uint8Array, codes: Iterable<number>): Buffer {
  const layers = layersIn(filter);
  const missing: number[] = [];
  for (const code of codes) if (!mayHold(filter, locate(code, scratch, 0, layers))) missing.push(code);
  if (missing.length === 0) return Buffer.alloc(1);

  let index = Math.max(layers - 1, 0);
  for (; index < LAYERS.length - 1; index++) {
    const layer = LAYERS[index] as Layer;
    if (itemsIn(filter, layer) + missing.length * HEADROOM <= layer.capacity) break;
  }
  const bits = Buffer.alloc((LAYERS[index] as Layer).end);
  for (const code of missing) {
    const fingerprint = locate(code, scratch, index, index + 1);
    for (let i = index * HASH_COUNT, end = i + HASH_COUNT; i < end; i++) {
      const bit = fingerprint[i] as number;
      bits[bit >> 3] = (bits[bit >> 3] as number) | (1 << (bit & 7));
    }
  }
  return bits;
}
