import { randomUUID } from "node:crypto";
import type { Acting } from "../audit/actor.ts";
import { audit } from "../audit/audit.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { CatalogWriting } from "../catalog/management.ts";
import type { RecordKind } from "../catalog/records.ts";
import { type Db, upsertRows } from "../platform/database/database.ts";
import { Problem } from "../platform/problem.ts";
import { countHeld, countMissing } from "./missing.ts";
import { removeMissing } from "./removal.ts";
import { type Counts, kindsOf, type Run, readRun } from "./runs.ts";

export interface Services {
  db: Db;
  catalog: Catalog;
}

async function countEach(kinds: RecordKind[], count: (kind: RecordKind) => Promise<number>): Promise<Counts> {
  const counts: Counts = {};
  for (const kind of kinds) counts[kind] = await count(kind);
  return counts;
}

/** It takes both locks, so that each write falls clearly before or after the start. It raises no version. */
export async function startFullSync(
  { db, catalog }: Services,
  by: Acting,
  kinds: RecordKind[],
): Promise<string> {
  const held = await countEach(kinds, (kind) => countHeld(db, by.org, kind));
  const id = randomUUID();
  let accessVersion = 0;
  async function access({ version }: CatalogWriting): Promise<number> {
    accessVersion = version - 1;
    return 0;
  }
  async function items({ transaction, org, version, now }: CatalogWriting): Promise<number> {
    const last = await transaction
      .selectFrom("full_syncs")
      .select("round")
      .where("org", "=", org)
      .executeTakeFirst();
    const run: Run = {
      org,
      id,
      round: (last?.round ?? 0) + 1,
      state: "sending",
      started_at: now,
      access_version: accessVersion,
      items_version: version - 1,
      held,
      removed: Object.fromEntries(kinds.map((kind) => [kind, 0])),
    };
    await upsertRows(transaction, "full_syncs", ["org"], [run]);
    await audit(transaction, by, [{ action: "sync.started", target: id, after: { kinds } }]);
    return 0;
  }
  await catalog.change(by, { access, items });
  return id;
}

/** What finishing would remove. Each kind has its own tenth, or a million pages would hide the loss of every group. */
export async function reviewFullSync(db: Db, run: Run) {
  const kinds = kindsOf(run);
  const missing = await countEach(kinds, (kind) => countMissing(db, run, kind));
  const overTenth = kinds.filter((kind) => (missing[kind] ?? 0) * 10 > (run.held[kind] ?? 0));
  const total = kinds.reduce((sum, kind) => sum + (missing[kind] ?? 0), 0);
  return { missing, total, needsConfirmation: run.state === "sending" && overTenth.length > 0 };
}

/** Moves a run on and audits that, once, however many calls race. */
function advance(
  db: Db,
  by: Acting,
  id: string,
  from: Run["state"],
  to: Run["state"],
  note: (run: Run) => object,
) {
  return db.transaction().execute(async (transaction): Promise<Run> => {
    const run = await readRun(transaction, by.org, id, { lock: true });
    if (run.state !== from) return run;
    await transaction.updateTable("full_syncs").set({ state: to }).where("org", "=", by.org).execute();
    await audit(transaction, by, [{ action: `sync.${to}`, target: id, after: note(run) }]);
    return { ...run, state: to };
  });
}

/** `confirm` is how many records the caller agrees to lose. Called again, it carries on where it was interrupted. */
export async function finishFullSync(
  { db, catalog }: Services,
  by: Acting,
  id: string,
  confirm = 0,
): Promise<Counts> {
  const run = await readRun(db, by.org, id);
  if (run.state === "finished") return run.removed;
  let kinds = kindsOf(run);
  if (run.state === "sending") {
    const { missing, total, needsConfirmation } = await reviewFullSync(db, run);
    kinds = kinds.filter((kind) => missing[kind]);
    if (needsConfirmation && confirm < total) {
      const shares = kinds.map((kind) => `${missing[kind]} of ${run.held[kind]} ${kind}s`);
      throw new Problem(
        409,
        `This would remove more than a tenth (${shares.join(", ")}), so nothing was removed. ` +
          `Send what is missing, or finish with "confirm": ${total}.`,
      );
    }
    await advance(db, by, id, "sending", "removing", () => ({
      missing: total,
      confirmed: needsConfirmation,
    }));
  }
  for (const kind of kinds) await removeMissing(catalog, by, id, kind);
  return (await advance(db, by, id, "removing", "finished", ({ removed }) => ({ removed }))).removed;
}
