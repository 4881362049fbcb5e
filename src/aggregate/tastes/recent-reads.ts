import { SECOND } from "../../platform/clock.ts";
import { anyOf } from "../../platform/database/database.ts";
import type { ItemRef } from "../../platform/item-ref.ts";
import type { Stores } from "../../platform/stores.ts";
import type { Reads } from "./directions.ts";
import { TASTE_WINDOW } from "./format.ts";

// These bound the work and the memory, however much an organisation reads.
const MAX_PAGES = 4000;
const MAX_READS_EACH = 120;
const MAX_PEOPLE = 200_000;

const VIEWS = `
  contributions(orgs = {orgs:Array(String)}, since = {since:UInt32}) WHERE viewer AND startsWith(item, 'page:')`;

const MOST_READ = `
  SELECT item, CRC32(item) AS code FROM ${VIEWS} GROUP BY item ORDER BY count() DESC, item LIMIT ${MAX_PAGES}`;

// One number holds a read's age above its page's code, because numbers are much quicker to keep sorted than pairs.
const LATEST_OF_EACH = `
  SELECT person, toUInt32(max(at)) AS last_read,
    arrayDistinct(arrayMap(read -> toUInt32(read), groupArraySortedIf(${MAX_READS_EACH})(
      bitShiftLeft(toUInt64(bitNot(toUInt32(at))), 32) + CRC32(item), CRC32(item) IN {codes:Array(UInt32)}))) AS codes
  FROM ${VIEWS} GROUP BY person ORDER BY cityHash64(person), person LIMIT ${MAX_PEOPLE}`;

export interface RecentReads {
  pages: { author: string; space: string }[];
  /** In an order that is as good as random. */
  readers: { person: string; lastReadAt: number; reads: Reads }[];
}

/** Each person's latest reads among the organisation's most read pages. */
export async function recentReads(
  { db, warehouse }: Pick<Stores, "db" | "warehouse">,
  org: string,
  now: number,
): Promise<RecentReads> {
  const window = { orgs: [org], since: Math.floor((now - TASTE_WINDOW) / SECOND) };
  const mostRead = await warehouse.select<{ item: ItemRef; code: number }>(MOST_READ, window);
  if (mostRead.length === 0) return { pages: [], readers: [] };

  const codeOf = new Map(mostRead.map(({ item, code }) => [item, code]));
  const pages = await db
    .selectFrom("items")
    .select(["ref", "author", "space"])
    .where("org", "=", org)
    .where("ref", "=", anyOf(codeOf.keys()))
    .orderBy("ref")
    .execute();
  const numberOf = new Map(pages.map(({ ref }, number) => [codeOf.get(ref), number]));
  const rows = await warehouse.select<{ person: string; last_read: number; codes: number[] }>(
    LATEST_OF_EACH,
    {
      ...window,
      codes: [...numberOf.keys()],
    },
  );
  const readers = rows.map(({ person, last_read, codes }) => ({
    person,
    lastReadAt: last_read * SECOND,
    reads: codes.map((code) => numberOf.get(code) as number),
  }));
  return { pages, readers };
}
