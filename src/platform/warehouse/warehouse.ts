import {
  type ClickHouseClient,
  ClickHouseLogLevel,
  type ClickHouseSettings,
  createClient,
} from "@clickhouse/client";
import { unavailable } from "../problem.ts";

type Parameters = Record<string, unknown>;

export interface Warehouse {
  select<Row>(query: string, parameters?: Parameters): Promise<Row[]>;
  /** Each row lists its values in the order of `columns`. */
  insert(table: string, columns: [string, ...string[]], rows: unknown[][]): Promise<void>;
  execute(query: string, parameters?: Parameters): Promise<void>;
  close(): Promise<void>;
}

/** Pinned, because their defaults differ between ClickHouse versions. */
const SETTINGS: ClickHouseSettings = {
  async_insert: 0,
  input_format_skip_unknown_fields: 0,
  output_format_json_quote_64bit_integers: 0,
  session_timezone: "UTC",
  // An import may bring every month since 1990 in one batch.
  max_partitions_per_insert_block: "1000",
};

function refuse(error: unknown): never {
  throw unavailable("warehouse", error);
}

function wrap(client: ClickHouseClient): Warehouse {
  return {
    select: <Row>(query: string, query_params?: Parameters) =>
      client
        .query({ query, query_params, format: "JSONEachRow" })
        .then((result) => result.json<Row>())
        .catch(refuse),
    async insert(table, columns, values) {
      await client.insert({ table, columns, values, format: "JSONCompactEachRow" }).catch(refuse);
    },
    async execute(query, query_params) {
      await client.command({ query, query_params }).catch(refuse);
    },
    close: () => client.close(),
  };
}

// Failures are thrown, and logged by the caller.
const log = { level: ClickHouseLogLevel.OFF };

/** The database is the one in the URL's path, or else the namespace. It is created if it is missing. */
export async function openClickHouse(address: string, namespace: string): Promise<Warehouse> {
  const url = new URL(address);
  const database = decodeURIComponent(url.pathname.slice(1)) || namespace;
  url.pathname = "/";
  const options = { url, log, clickhouse_settings: SETTINGS, use_multipart_params_auto: true };

  const server = wrap(createClient(options));
  try {
    const found = await server.select("SELECT 1 FROM system.databases WHERE name = {database:String}", {
      database,
    });
    if (found.length === 0)
      await server.execute("CREATE DATABASE IF NOT EXISTS {database:Identifier}", { database });
  } finally {
    await server.close();
  }
  return wrap(createClient({ ...options, database, request_timeout: 120_000, max_open_connections: 16 }));
}

export async function openChdb(path: string): Promise<Warehouse> {
  const { createChdbConnection } = await import("chdb/connection");
  const connection = createChdbConnection({ path });
  const warehouse = wrap(createClient({ connection: connection as never, log }));
  // One session serves all queries, so the database and the settings are chosen once.
  await warehouse.execute("CREATE DATABASE IF NOT EXISTS foyer");
  await warehouse.execute("USE foyer");
  for (const [name, value] of Object.entries(SETTINGS)) await warehouse.execute(`SET ${name} = '${value}'`);
  return warehouse;
}
