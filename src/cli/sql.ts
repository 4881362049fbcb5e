import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { updateAllCopies } from "../analytics/copies/copies.ts";
import { runSql } from "../analytics/sql/console.ts";
import type { SqlRequest } from "../analytics/sql/request.ts";
import { readConfig } from "../platform/config.ts";
import { openPostgres } from "../platform/database/postgres.ts";
import { isFolderInUse } from "../platform/folder-lock.ts";
import { createLog } from "../platform/log.ts";
import { openStores } from "../platform/stores.ts";
import { openClickHouse } from "../platform/warehouse/clickhouse.ts";
import { call } from "./operator-commands.ts";

async function askService(request: SqlRequest): Promise<string> {
  return (await call<{ output: string }>("POST", "sql", request)).output;
}

/** Only one process can open an embedded warehouse, so a running service is asked instead. */
export async function runWhereTheDataIs(request: SqlRequest): Promise<string> {
  if (process.env.FOYER_URL) return askService(request);
  const config = readConfig(process.env);
  const log = createLog("silent");
  if (config.CLICKHOUSE_URL) {
    const warehouse = await openClickHouse(config);
    // Without the database, titles and groups are as the worker last copied them.
    const database = config.DATABASE_URL ? openPostgres(config, log) : undefined;
    try {
      if (database) await updateAllCopies({ ...database, warehouse, clock: Date.now });
      return await runSql(warehouse, request);
    } finally {
      await Promise.all([warehouse.close(), database?.close()]);
    }
  }
  const folder = resolve(config.FOYER_DATA_DIR);
  if (!existsSync(join(folder, "warehouse")) || (await isFolderInUse(folder))) return askService(request);
  const stores = await openStores(config, log);
  return updateAllCopies({ ...stores, clock: Date.now })
    .then(() => runSql(stores.warehouse, request))
    .finally(stores.close);
}
