import { DIMENSIONS, UNIT } from "../aggregate/tastes/format.ts";

/**
 * Dot products are most of what the personal order costs, so one multiplication does two dimensions: the upper 16 bits
 * of (a + b * 2^16) * (d + c * 2^16) are ac + bd. No direction is longer than 127, so neither half of the sum overflows.
 */
const PAIRS = DIMENSIONS / 2;

function inPairs(direction: Int8Array, lower: 0 | 1): Int32Array {
  return Int32Array.from(
    { length: PAIRS },
    (_, pair) =>
      (direction[2 * pair + lower] as number) + ((direction[2 * pair + 1 - lower] as number) << 16),
  );
}

export const personPairs = (direction: Int8Array): Int32Array => inPairs(direction, 0);
export const pagePairs = (direction: Int8Array): Int32Array => inPairs(direction, 1);

/** From -1 to 1. */
export function alikeness(person: Int32Array, page: Int32Array): number {
  // Half of 2^16, so that a negative lower half borrows nothing from the upper.
  let sum = 0x8000;
  for (let i = 0; i < PAIRS; i += 2) {
    const first = Math.imul(person[i] as number, page[i] as number);
    sum = (sum + first + Math.imul(person[i + 1] as number, page[i + 1] as number)) | 0;
  }
  return (sum >> 16) * (1 / (UNIT * UNIT));
}
