import type { ErasedEvents } from "../../ingest/erased-events.ts";
import type { EventMessage } from "../../ingest/events.ts";
import { chunksOf, ensure } from "../../platform/collections.ts";
import { anyOf, type Db } from "../../platform/database/database.ts";
import type { Warehouse } from "../../platform/warehouse/warehouse.ts";
import { type Batch, USAGE_COLUMNS, type UsageTable } from "./tally.ts";

export interface UsageStores {
  db: Db;
  warehouse: Warehouse;
  erasedEvents: ErasedEvents;
}

/** Encoding more at once would hold up the requests that wait meanwhile. */
const ROWS_PER_INSERT = 10_000;

/** Erasure knows about events, so each person's part of a batch is put to it as one. */
function asEvents({ org, since, rows }: Batch): EventMessage {
  const personal = [...rows.home_impressions, ...rows.home_clicks, ...rows.empty_searches];
  return { org, events: personal.map(([, , person]) => ["view", "page:", person, since * 1000, ""]) };
}

/** Leaves out bots, erased people and deleted organisations. Storing a batch again changes no number. */
export async function storeBatches(
  { db, warehouse, erasedEvents }: UsageStores,
  batches: Batch[],
): Promise<void> {
  const kept = await erasedEvents.drop(batches.map(asEvents));
  const peopleOf = new Map<string, Set<string>>();
  for (const { org, events } of kept) {
    const people = ensure(peopleOf, org, () => new Set());
    for (const [, , person] of events) people.add(person);
  }
  const bots = await db
    .selectFrom("people")
    .select(["org", "id"])
    .where("org", "=", anyOf(peopleOf.keys()))
    .where((row) => row.ref("bot"))
    .execute();
  for (const { org, id } of bots) peopleOf.get(org)?.delete(id);

  for (const table of Object.keys(USAGE_COLUMNS) as UsageTable[]) {
    const rows = batches.flatMap(({ org, rows }) => {
      const people = peopleOf.get(org);
      if (!people?.size) return [];
      return table === "home_entries"
        ? rows[table]
        : rows[table].filter(([, , person]) => people.has(person));
    });
    for (const chunk of chunksOf(rows, ROWS_PER_INSERT))
      await warehouse.insert(table, ["org", "at", ...USAGE_COLUMNS[table]], chunk);
  }
  await erasedEvents.eraseAgain(kept);
}
