import { WEEK } from "../aggregate/scores.ts";
import { readHead } from "../aggregate/top-lists.ts";
import type { Read, ReadKey } from "../platform/cache/batched-reader.ts";
import { Patience } from "../platform/deadline.ts";
import type { ReadHistory } from "./read-history.ts";

/** What every home page reads from the cache. It needs no permissions, so it can travel beside their check. */
export interface FirstReads {
  patience: Patience;
  head: Promise<Read>;
  filter: Promise<Read>;
}

export interface FirstReadServices {
  readKey: ReadKey;
  readHistory: ReadHistory;
  deadlineMs: number;
}

export function startFirstReads(services: FirstReadServices, org: string, person: string): FirstReads {
  const patience = new Patience(services.deadlineMs);
  return {
    patience,
    head: readHead(services.readKey, org, WEEK, patience),
    filter: services.readHistory.readStored(org, person, patience),
  };
}
