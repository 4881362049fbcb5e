import { type FoyerClient, orThrow } from "./client.js";
import type { Paths } from "./paths.js";

type Json<Message extends { content: { "application/json": unknown } }> =
  Message["content"]["application/json"];

export type SyncRecord = Json<Paths["/sync"]["post"]["requestBody"]>["records"][number];
type Receipt = Json<Paths["/sync"]["post"]["responses"]["200"]>;
type Removal = Json<Paths["/sync/full/{id}/finish"]["post"]["responses"]["200"]>;
type Records = Iterable<SyncRecord> | AsyncIterable<SyncRecord>;

export interface FullSyncOptions {
  /** All four by default. Records of other kinds are never removed. */
  kinds?: SyncRecord["kind"][];
  /** Allows removing more than a tenth, up to this many records in all. */
  confirm?: number;
}

const MAX_RECORDS = 5000;
/** A character takes up to three bytes, and a body up to 16 MiB. */
const MAX_CHARACTERS = 5_000_000;

async function* inBatches(records: Records): AsyncGenerator<SyncRecord[]> {
  let batch: SyncRecord[] = [];
  let characters = 0;
  for await (const record of records) {
    const size = JSON.stringify(record).length + 1;
    if (batch.length === MAX_RECORDS || (batch.length > 0 && characters + size > MAX_CHARACTERS)) {
      yield batch;
      batch = [];
      characters = 0;
    }
    batch.push(record);
    characters += size;
  }
  if (batch.length > 0) yield batch;
}

/**
 * Sends everything that the wiki has, then removes what it no longer has. After a failure, run it again.
 * `readWiki` is called once the sync has started: a list made earlier could lack a new page, which would be removed.
 */
export async function fullSync(
  foyer: FoyerClient,
  readWiki: () => Records | Promise<Records>,
  { kinds, confirm }: FullSyncOptions = {},
): Promise<Receipt & Removal> {
  const { id } = await orThrow(foyer.POST("/sync/full", { body: { kinds } }));
  const receipts: Receipt[] = [];
  for await (const records of inBatches(await readWiki())) {
    receipts.push(await orThrow(foyer.POST("/sync", { body: { records } })));
  }
  const { removed } = await orThrow(
    foyer.POST("/sync/full/{id}/finish", { params: { path: { id } }, body: { confirm } }),
  );
  return {
    changed: receipts.reduce((sum, { changed }) => sum + changed, 0),
    skipped: receipts.flatMap(({ skipped }) => skipped),
    removed,
  };
}
