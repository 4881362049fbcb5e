import { crc32 } from "node:zlib";
import { DAY, HOUR } from "../platform/clock.ts";

const SLICE = 30 * DAY;
const REMEMBERED = 90 * DAY;
/** Reads near a slice's end also go into the next one, in case they have not reached the warehouse when it begins. */
export const OVERLAP = DAY;
export const SLICE_LIFETIME = SLICE + 2 * OVERLAP;

/**
 * A person has one filter for each 30-day slice, holding the reads of the slice and of the 90 days before it.
 * So a read is remembered for 90 to 120 days, and a request tests one filter and not four.
 */
export interface Slice {
  key: string;
  /** The earliest read that belongs in it. */
  since: number;
}

export function sliceAt(org: string, person: string, time: number): Slice {
  // People's slices begin at different hours, so that their rebuilds do too.
  const shift = (crc32(person) % (SLICE / HOUR)) * HOUR;
  const number = Math.floor((time - shift) / SLICE);
  return { key: `read:${org}:${number}:${person}`, since: number * SLICE + shift - REMEMBERED };
}

/** The keys of every slice that the cache may still or already hold. */
export function liveSliceKeys(org: string, person: string, time: number): string[] {
  return [-2, -1, 0, 1].map((slices) => sliceAt(org, person, time + slices * SLICE).key);
}
