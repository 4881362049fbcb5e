import { sql } from "kysely";
import { copyCatalog } from "../../aggregate/catalog-copy.ts";
import { readVersions, type Versions } from "../../catalog/versions.ts";
import type { Clock } from "../../platform/clock.ts";
import { chunksOf } from "../../platform/collections.ts";
import type { Db } from "../../platform/database/database.ts";
import type { Stores } from "../../platform/stores.ts";
import { type Recorded, recordGaps } from "../counting/gaps.ts";
import { installViews } from "../sql/views.ts";
import { changedItems, ITEM_COLUMNS } from "./items.ts";
import { organisationRow, questionsRow } from "./snapshots.ts";

type Services = Pick<Stores, "db" | "runPrepared" | "warehouse"> & { clock: Clock };

/** Called between two steps. It may rest, or throw to end the copying. */
type Pace = () => Promise<void>;

interface Copy {
  table: string;
  /** The name of its progress, if not the table's. A new one has everything copied again. */
  edition?: string;
  columns: string[];
  follows: "access" | "items" | "questions";
  read(db: Db, org: string, after: number, versions: Versions): AsyncGenerator<unknown[][]>;
}

const CATALOG: Copy[] = [
  {
    table: "report_organisations",
    columns: ["id", "name", "spaces", "groups"],
    follows: "access",
    read: organisationRow,
  },
  {
    table: "report_items",
    edition: "report_items_2",
    columns: ITEM_COLUMNS,
    follows: "items",
    read: changedItems,
  },
];
const QUESTIONS: Copy = {
  table: "report_questions",
  columns: ["days"],
  follows: "questions",
  read: questionsRow,
};

const GAPS = { access: "gaps_access", items: "gaps_items" };
const ROWS_PER_INSERT = 10_000;
const ORGS_PER_ROUND = 200;

/** Stamps only rise, so their sum serves as a version. */
async function readQuestionVersions(db: Db, orgs: string[]): Promise<Map<string, number>> {
  const { rows } = await sql<{ org: string; version: number }>`
    select org, sum(content_stamp)::bigint as version from questions where org = any(${orgs}::text[]) group by org`.execute(
    db,
  );
  return new Map(rows.map(({ org, version }) => [org, version]));
}

/** Any process may run it at any time: the newest version of a row wins. */
async function update(services: Services, copies: Copy[], orgs: string[], pace?: Pace): Promise<void> {
  const { db, warehouse } = services;
  const versionsByOrg = await readVersions(services, orgs);
  const questions = copies.includes(QUESTIONS) ? await readQuestionVersions(db, orgs) : undefined;
  const progress = await warehouse.select<{ key: string; version: number }>(
    "SELECT concat(org, copy) AS key, max(version) AS version FROM catalog_progress WHERE org IN {orgs:Array(String)} GROUP BY key",
    { orgs },
  );
  const copiedUpTo = new Map(progress.map(({ key, version }) => [key, version]));
  const advanced: [org: string, copy: string, version: number][] = [];

  for (const { table, edition = table, columns, follows, read } of copies) {
    const pending: unknown[][] = [];
    const flush = () => warehouse.insert(table, ["org", "version", ...columns], pending.splice(0));
    for (const [org, versions] of versionsByOrg) {
      const version = follows === "questions" ? (questions?.get(org) ?? 0) : versions[follows];
      const after = copiedUpTo.get(org + edition) ?? 0;
      if (after >= version) continue;
      for await (const rows of read(db, org, after, versions)) {
        for (const row of rows) pending.push([org, version, ...row]);
        if (pending.length >= ROWS_PER_INSERT) await flush();
        await pace?.();
      }
      advanced.push([org, edition, version]);
    }
    await flush();
  }
  const uncounted = new Map<string, Recorded>();
  for (const [org, { access, items }] of versionsByOrg) {
    const recorded = {
      access: copiedUpTo.get(org + GAPS.access) ?? 0,
      items: copiedUpTo.get(org + GAPS.items) ?? 0,
    };
    if (recorded.access >= access && recorded.items >= items) continue;
    uncounted.set(org, recorded);
    advanced.push([org, GAPS.access, access], [org, GAPS.items, items]);
  }
  if (advanced.length === 0) return;
  const changed = [...new Set(advanced.map(([org]) => org))];
  await copyCatalog(services, changed);
  if (uncounted.size > 0) await recordGaps(services, uncounted);
  await warehouse.insert("catalog_progress", ["org", "copy", "version"], advanced);

  // The purge of an organisation that was deleted meanwhile may have come before these rows.
  const remaining = await readVersions(services, changed);
  const gone = changed.filter((org) => !remaining.has(org)).map((org) => ({ org, person: null }));
  if (gone.length > 0) await db.insertInto("pending_erasures").values(gone).execute();
}

/** Makes an organisation's people, groups and items in the warehouse as fresh as the call. */
export function updateCatalogCopies(services: Services, org: string): Promise<void> {
  return update(services, CATALOG, [org]);
}

/** Everything that the views join. */
export function updateCopies(services: Services, orgs: string[], pace?: Pace): Promise<void> {
  return update(services, [...CATALOG, QUESTIONS], orgs, pace);
}

/** The views and their copies for every organisation, as fresh as the call. */
export async function updateAllCopies(services: Services): Promise<void> {
  await installViews(services.warehouse);
  const rows = await services.db.selectFrom("organisations").select("org").execute();
  const orgs = rows.map(({ org }) => org);
  for (const round of chunksOf(orgs, ORGS_PER_ROUND)) await updateCopies(services, round);
}
