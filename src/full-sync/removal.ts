import { setImmediate } from "node:timers/promises";
import type { Acting } from "../audit/actor.ts";
import type { Catalog } from "../catalog/catalog.ts";
import { deleteGroup } from "../catalog/groups.ts";
import { type CatalogWriting, editManaged } from "../catalog/management.ts";
import { deletePages } from "../catalog/pages.ts";
import type { RecordKind } from "../catalog/records.ts";
import { deleteSpace } from "../catalog/spaces.ts";
import { forgetSynced } from "../catalog/synced-records.ts";
import { anyOf, jsonb } from "../platform/database/database.ts";
import { listMissing } from "./missing.ts";
import { readRun } from "./runs.ts";

/** Each batch holds a lock that revokes wait for. Groups and spaces go one by one, so theirs are smaller. */
const BATCH: Record<RecordKind, number> = { user: 2000, group: 100, space: 100, page: 2000 };

async function deactivate(writing: CatalogWriting, ids: string[]): Promise<void> {
  const { transaction, org, version } = writing;
  await editManaged(
    writing,
    "user",
    ids.map((key) => ({ key, apply: (stored) => stored && { ...stored, active: false } })),
  );
  await transaction
    .updateTable("synced_records")
    .set({ deactivated_version: version })
    .where((where) => where.and({ org, kind: "user" }))
    .where("id", "=", anyOf(ids))
    .execute();
}

async function remove(writing: CatalogWriting, kind: RecordKind, ids: string[]): Promise<void> {
  if (kind === "user") return deactivate(writing, ids);
  if (kind === "page") await deletePages(writing, ids);
  else for (const id of ids) await (kind === "group" ? deleteGroup : deleteSpace)(writing, id);
  await forgetSynced(writing, kind, ids);
}

/** A batch is chosen under the lock that it is removed under, so a record that arrives meanwhile is spared. */
export async function removeMissing(
  catalog: Catalog,
  by: Acting,
  id: string,
  kind: RecordKind,
): Promise<void> {
  let batch: string[] = [];
  async function removeBatch(writing: CatalogWriting): Promise<number> {
    const { transaction, org } = writing;
    const run = await readRun(transaction, org, id, { lock: true });
    batch = await listMissing(transaction, run, kind, { after: batch.at(-1), limit: BATCH[kind] });
    if (batch.length === 0) return 0;
    await remove(writing, kind, batch);
    const removed = jsonb({ ...run.removed, [kind]: (run.removed[kind] ?? 0) + batch.length });
    await transaction.updateTable("full_syncs").set({ removed }).where("org", "=", org).execute();
    return batch.length;
  }
  do {
    await catalog.change(by, { [kind === "page" ? "items" : "access"]: removeBatch });
    // The embedded database answers without yielding, and other requests must get their turn.
    await setImmediate();
  } while (batch.length === BATCH[kind]);
}
