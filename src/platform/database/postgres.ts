import type { PostgresPoolClient } from "kysely";
import pg from "pg";
import { createBreaker } from "../breaker.ts";
import { MINUTE, SECOND } from "../clock.ts";
import type { Config } from "../config.ts";
import { within } from "../deadline.ts";
import type { Log } from "../log.ts";
import { unavailable } from "../problem.ts";
import { type Database, OUTAGE_CODE, type Statement } from "./database.ts";
import { queryBuilderOver } from "./query-builder.ts";
import { openServerSession } from "./session.ts";
import { cutStalledConnections } from "./stalls.ts";

// Versions and counters stay far below 2^53.
const types = new pg.TypeOverrides();
types.setTypeParser(pg.types.builtins.INT8, Number);

/** A process that is frozen or cut off would keep its locks. It is set here, because a pooler keeps no other setting. */
const BEGIN = "begin; set local idle_in_transaction_session_timeout = '10s'";

function refuseIfOutage(error: unknown): never {
  const statementFault = error instanceof pg.DatabaseError && !OUTAGE_CODE.test(error.code ?? "");
  throw statementFault ? error : unavailable("database", error);
}

function openPool(options: pg.PoolConfig, log: Log): pg.Pool {
  const keepAlive = { keepAlive: true, keepAliveInitialDelayMillis: 10_000 };
  // A new connection's first statements take tens of milliseconds, and by default it is closed after 10 idle seconds.
  const pool = new pg.Pool({
    types,
    connectionTimeoutMillis: 5000,
    idleTimeoutMillis: 10 * MINUTE,
    ...keepAlive,
    ...options,
  });
  pool.on("error", (err) => log.warn({ err }, "an idle database connection broke"));
  // A connection that breaks while lent out fails its query; without a listener it would end the process too.
  pool.on("connect", (client) => client.on("error", () => {}));
  return pool;
}

const QUICK_LIMIT_MS = 3 * SECOND;

/** The driver's own time limit would take a pause of this process for the server's silence. */
async function queryQuickly(pool: pg.Pool, query: pg.QueryConfig): Promise<pg.QueryResult> {
  const client = await pool.connect();
  try {
    const result = await within(QUICK_LIMIT_MS, client.query(query));
    client.release();
    return result;
  } catch (error) {
    client.release(true);
    throw error;
  }
}

/** It connects nothing until it is used. */
export function openPostgres(
  { DATABASE_URL: connectionString, DATABASE_DIRECT_URL }: Config,
  log: Log,
): Database {
  // A pooler lends a connection for one transaction, so neither settings nor named statements would last.
  const isPooled = Boolean(DATABASE_DIRECT_URL);
  // Compiling a plan to machine code takes longer than any of these queries runs.
  const pool = openPool({ connectionString, max: 16, options: isPooled ? undefined : "-c jit=off" }, log);
  // Its own connections, so that a queue of slow writes never delays the permission check.
  const quickPool = openPool({ connectionString, max: 2 }, log);
  const probe = () => queryQuickly(quickPool, { text: "select 1" });
  const breaker = createBreaker("database", probe);
  const stopCutting = cutStalledConnections(pool, probe);

  function refuseQuickStatement(error: unknown): never {
    if (!(error instanceof pg.DatabaseError)) breaker.trip();
    refuseIfOutage(error);
  }

  async function connect(): Promise<PostgresPoolClient> {
    breaker.refuseIfOpen();
    const client = await pool.connect().catch((error) => Promise.reject(unavailable("database", error)));
    return {
      query: (text: string, values: unknown[]) =>
        client.query(text === "begin" ? BEGIN : text, values).catch(refuseIfOutage),
      release: (isBroken: boolean) => client.release(isBroken),
    } as unknown as PostgresPoolClient;
  }

  return {
    db: queryBuilderOver(connect, () => pool.end()),
    async runPrepared<Row>({ name, text, mayWait }: Statement, values: unknown[]) {
      breaker.refuseIfOpen();
      const query = { name: isPooled ? undefined : name, text, values };
      const { rows } = await (mayWait
        ? pool.query(query).catch(refuseIfOutage)
        : queryQuickly(quickPool, query).catch(refuseQuickStatement));
      return rows as Row[];
    },
    openSession: () =>
      openServerSession({ ...pool.options, connectionString: DATABASE_DIRECT_URL ?? connectionString }),
    async close() {
      breaker.stop();
      stopCutting();
      await Promise.all([pool.end(), quickPool.end()]);
    },
  };
}
