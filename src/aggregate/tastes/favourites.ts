import { type Reads, SAMPLE } from "./directions.ts";
import { FAVOURITES } from "./format.ts";

function tally(reads: Reads, tagOfPage: number[], counts = new Map<number, number>()): Map<number, number> {
  for (const page of reads) {
    const tag = tagOfPage[page] as number;
    counts.set(tag, (counts.get(tag) ?? 0) + 1);
  }
  return counts;
}

/** Finds the authors or spaces that a person reads most, among those that they read clearly more than others do. */
export function favouritesAmong(
  everyone: Reads[],
  tagOfPage: number[],
  leastReads: number,
): (reads: Reads) => number[] {
  const overall = new Map<number, number>();
  let total = 0;
  for (const reads of everyone.slice(0, SAMPLE)) {
    tally(reads, tagOfPage, overall);
    total += reads.length;
  }

  function standsOut(tag: number, share: number): boolean {
    const usual = (overall.get(tag) ?? 0) / total;
    // A share above a third cannot easily double, so half of the way to all of the reads is enough.
    return share > Math.min(2 * usual, (1 + usual) / 2);
  }

  return (reads) =>
    [...tally(reads, tagOfPage)]
      .filter(([tag, count]) => count >= leastReads && standsOut(tag, count / reads.length))
      .sort(([, a], [, b]) => b - a)
      .slice(0, FAVOURITES)
      .map(([tag]) => tag);
}
