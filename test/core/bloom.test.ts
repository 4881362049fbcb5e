import bloomFilters from "bloom-filters";
import { expect, test } from "vitest";
import { bitsToAdd, type Fingerprint, fingerprintOf, mayHold } from "../../src/home/bloom.ts";
import { orInto } from "../../src/platform/cache/cache.ts";
import { chunksOf } from "../../src/platform/collections.ts";
import { range } from "../support/records.ts";

const fingerprints = (ids: string[]) => ids.map((id) => fingerprintOf(`page:${id}`));
const UNREAD = fingerprints(range(20_000, "unread-"));

function filterOf(batches: Iterable<Fingerprint[]>): Buffer {
  let filter = Buffer.alloc(0);
  for (const batch of batches) {
    const bits = bitsToAdd(filter, batch);
    if (bits.length > filter.length) filter = Buffer.concat([filter], bits.length);
    orInto(filter, bits);
  }
  return filter;
}

test.for([
  [20, 20],
  [20, 1],
  [1800, 1800],
  [1800, 1],
  [20_000, 20_000],
  [20_000, 1],
] as const)(
  "%i reads, added %i at a time, are all held, with under 1 in 100 false positives",
  ([count, size]) => {
    const reads = fingerprints(range(count, "read-"));
    const filter = filterOf(chunksOf(reads, size));
    expect(reads.filter((item) => !mayHold(filter, item))).toHaveLength(0);
    expect(UNREAD.filter((item) => mayHold(filter, item)).length / UNREAD.length).toBeLessThan(0.01);
  },
);

test("the bits are those that the library sets itself", () => {
  const ids = [...range(200, "p"), "製作", "a,b"];
  const reference = bloomFilters.BloomFilter.create(300, 0.0015);
  for (const id of ids) reference.add(`page:${id}`);
  const layer = filterOf([fingerprints(ids)]).subarray(1);
  const positions = Array.from({ length: reference.size }, (_, bit) => bit);
  expect(positions.filter((bit) => (layer[bit >> 3] as number) & (1 << (bit & 7)))).toEqual(
    positions.filter((bit) => reference._filter.has(bit)),
  );
});
