import { Readable } from "node:stream";
import { buffer, text } from "node:stream/consumers";
import {
  type ClickHouseClient,
  ClickHouseError,
  ClickHouseLogLevel,
  type ClickHouseSettings,
  createClient,
} from "@clickhouse/client";
import { Problem, unavailable } from "../problem.ts";
import { splitLongArrays } from "./long-arrays.ts";

type Parameters = Record<string, unknown>;

export interface Warehouse {
  select<Row>(query: string, parameters?: Parameters): Promise<Row[]>;
  /** Each row lists its values in the order of `columns`. */
  insert(table: string, columns: [string, ...string[]], rows: unknown[][]): Promise<void>;
  execute(query: string, parameters?: Parameters): Promise<void>;
  /** For a query that a person wrote: the engine forbids writes and limits its size, and its complaint is a 400. */
  runReadOnly(query: string, format: string): Promise<string>;
  /** A query's rows as the bytes of the format TabSeparated, which `insertBytes` takes back unchanged. */
  selectBytes(query: string): Promise<Buffer>;
  insertBytes(table: string, columns: [string, ...string[]], rows: Buffer): Promise<void>;
  close(): Promise<void>;
}

/** Pinned, because their defaults differ between ClickHouse versions. */
export const SETTINGS: ClickHouseSettings = {
  async_insert: 0,
  input_format_skip_unknown_fields: 0,
  output_format_json_quote_64bit_integers: 0,
  session_timezone: "UTC",
  // An import may bring every month since 1990 in one batch.
  max_partitions_per_insert_block: "1000",
};

const READ_ONLY: ClickHouseSettings = {
  max_execution_time: 60,
  max_result_rows: "1000000",
  max_result_bytes: String(100 * 2 ** 20),
  max_memory_usage: String(2 * 2 ** 30),
  output_format_pretty_max_rows: "1000000",
  // Or a server would report a late error in the middle of a successful answer.
  wait_end_of_query: 1,
  // Last, because no setting can follow it.
  readonly: "1",
};

function refuse(error: unknown): never {
  throw unavailable("warehouse", error);
}

function runReadOnly(client: ClickHouseClient, query: string, format: string): Promise<string> {
  return client
    .exec({ query, clickhouse_settings: { ...READ_ONLY, default_format: format as never } })
    .then(({ stream }) => text(stream))
    .catch((error) => {
      // chDB has its own copy of the class, and passes the engine's error on as the cause.
      if (error instanceof ClickHouseError || error.cause?.clickhouseCode)
        throw new Problem(400, (error.cause ?? error).message);
      return refuse(error);
    });
}

export function wrap(client: ClickHouseClient): Warehouse {
  return {
    select: <Row>(query: string, query_params?: Parameters) =>
      client
        .query({ ...splitLongArrays(query, query_params), format: "JSONEachRow" })
        .then((result) => result.json<Row>())
        .catch(refuse),
    async insert(table, columns, values) {
      await client.insert({ table, columns, values, format: "JSONCompactEachRow" }).catch(refuse);
    },
    async execute(query, query_params) {
      await client.command(splitLongArrays(query, query_params)).catch(refuse);
    },
    runReadOnly: (query, format) => runReadOnly(client, query, format),
    selectBytes: (query) =>
      client
        .exec({ query: `${query} FORMAT TabSeparated`, clickhouse_settings: { wait_end_of_query: 1 } })
        .then(({ stream }) => buffer(stream))
        .catch(refuse),
    async insertBytes(table, columns, rows) {
      const values = Readable.from([rows], { objectMode: false });
      await client.insert({ table, columns, values, format: "TabSeparated" }).catch(refuse);
    },
    close: () => client.close(),
  };
}

// Failures are thrown, and logged by the caller.
export const log = { level: ClickHouseLogLevel.OFF };

async function openChdbSession(path: string): Promise<Warehouse> {
  const { createChdbConnection } = await import("chdb/connection");
  const connection = createChdbConnection({ path });
  const warehouse = wrap(createClient({ connection: connection as never, log }));
  // One session serves all queries, so the database and the settings are chosen once.
  await warehouse.execute("CREATE DATABASE IF NOT EXISTS foyer");
  await warehouse.execute("USE foyer");
  for (const [name, value] of Object.entries(SETTINGS)) await warehouse.execute(`SET ${name} = '${value}'`);
  return {
    ...warehouse,
    // The client's way would turn the bytes into text.
    async insertBytes(table, columns, values) {
      await connection.chdb.rawInsert({ table, columns, values, format: "TabSeparated" }).catch(refuse);
    },
  };
}

export async function openChdb(path: string): Promise<Warehouse> {
  const shared = await openChdbSession(path);
  const { drainPending } = await import("chdb");
  return {
    ...shared,
    // The engine crashes a process that exits while a query is still running.
    close: () => shared.close().then(drainPending),
    // A session stays read-only for good, so each such query gets its own.
    async runReadOnly(query, format) {
      const session = await openChdbSession(path);
      return session.runReadOnly(query, format).finally(session.close);
    },
  };
}
