import type { RecordKind } from "../catalog/records.ts";
import type { Db } from "../platform/database/database.ts";
import { Problem } from "../platform/problem.ts";

/** In the order of removal: rights end first, since pages may take minutes. */
export const KINDS = ["user", "group", "space", "page"] as const;
export const STATES = ["sending", "removing", "finished"] as const;

export type Counts = Partial<Record<RecordKind, number>>;

export interface Run {
  org: string;
  id: string;
  round: number;
  state: (typeof STATES)[number];
  started_at: Date;
  access_version: number;
  items_version: number;
  held: Counts;
  removed: Counts;
}

declare module "../platform/database/tables.ts" {
  interface Tables {
    full_syncs: Run;
  }
}

export function kindsOf({ held }: Run): RecordKind[] {
  return KINDS.filter((kind) => kind in held);
}

export function readRun(db: Db, org: string, id: string, { lock = false } = {}): Promise<Run> {
  return db
    .selectFrom("full_syncs")
    .selectAll()
    .where((where) => where.and({ org, id }))
    .$if(lock, (select) => select.forUpdate())
    .executeTakeFirstOrThrow(() => new Problem(404, "No such full sync. A later one may have replaced it."));
}
