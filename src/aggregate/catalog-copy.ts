import { type RawBuilder, sql } from "kysely";
import { readVersions, type Scope } from "../catalog/versions.ts";
import type { Stores } from "../platform/stores.ts";

interface Copy {
  name: string;
  scope: Scope;
  source: "people" | "items";
  key: string;
  /** The warehouse's columns, and how each is read from the source table. */
  columns: Record<string, RawBuilder<unknown>>;
}

const COPIES: Copy[] = [
  {
    name: "catalog_people",
    scope: "access",
    source: "people",
    key: "id",
    columns: { counts: sql`not (bot or deleted)` },
  },
  {
    name: "catalog_items",
    scope: "items",
    source: "items",
    key: "ref",
    columns: { space: sql`space`, topics: sql`topics`, current: sql`status = 'current' and not deleted` },
  },
];

const ROWS_PER_READ = 10_000;

type Services = Pick<Stores, "db" | "runPrepared" | "warehouse">;

async function* changedRows(
  { db }: Services,
  copy: Copy,
  org: string,
  after: number,
): AsyncGenerator<unknown[][]> {
  const key = sql.id(copy.key);
  const values = sql.join([sql`org`, sql`version`, key, ...Object.values(copy.columns)]);
  let start = sql`version > ${after}`;
  for (;;) {
    const { rows } = await sql<{ row: [string, number, string, ...unknown[]] }>`
      select json_build_array(${values}) as row from ${sql.id(copy.source)}
      where org = ${org} and ${start} order by version, ${key} limit ${ROWS_PER_READ}`.execute(db);
    yield rows.map(({ row }) => row);
    const last = rows[ROWS_PER_READ - 1]?.row;
    if (!last) return;
    start = sql`(version, ${key}) > (${last[1]}, ${last[2]})`;
  }
}

/** Brings the warehouse's copies of people and items up to date. Any process may run it at any time. */
export async function copyCatalog(services: Services, orgs: string[]): Promise<void> {
  const { warehouse } = services;
  const versions = await readVersions(services, orgs);
  const progress = await warehouse.select<{ org: string; copy: string; version: number }>(
    `SELECT org, copy, max(version) AS version FROM catalog_progress
     WHERE org IN {orgs:Array(String)} GROUP BY org, copy`,
    { orgs },
  );
  const copiedUpTo = new Map(progress.map(({ org, copy, version }) => [org + copy, version]));
  const advanced: unknown[][] = [];

  for (const copy of COPIES) {
    // Small organisations share an insert.
    const pending: unknown[][] = [];
    const flush = () =>
      warehouse.insert(
        copy.name,
        ["org", "version", copy.key, ...Object.keys(copy.columns)],
        pending.splice(0),
      );
    for (const [org, { [copy.scope]: version }] of versions) {
      const after = copiedUpTo.get(org + copy.name) ?? 0;
      if (after >= version) continue;
      for await (const rows of changedRows(services, copy, org, after)) {
        pending.push(...rows);
        if (pending.length >= ROWS_PER_READ) await flush();
      }
      advanced.push([org, copy.name, version]);
    }
    await flush();
  }
  await warehouse.insert("catalog_progress", ["org", "copy", "version"], advanced);
}
