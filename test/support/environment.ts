import { randomBytes } from "node:crypto";
import { cp, mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";

export const ROOT_KEY = "a-root-key-for-tests-that-is-long-enough";

/** True under `npm run test:servers`. Otherwise all four stores are embedded, whatever the shell has set. */
export const ON_SERVERS = process.env.FOYER_TEST_SERVERS === "1";

async function createDatabase(name: string) {
  const admin = new pg.Client(process.env.DATABASE_URL);
  await admin.connect();
  await admin.query(`create database ${name}`);
  await admin.end();
  const url = new URL(process.env.DATABASE_URL as string);
  url.pathname = name;
  return url.href;
}

/** The variables of an empty installation that shares nothing with any other. */
export async function freshEnvironment(overrides: Record<string, string> = {}) {
  const namespace = `test_${randomBytes(5).toString("hex")}`;
  const folder = await mkdtemp(join(tmpdir(), "foyer-test-"));
  // Only the test runner prepares one. A benchmark's service makes its own.
  const prepared = process.env.FOYER_TEST_EMPTY_DATABASE;
  if (prepared && !ON_SERVERS) await cp(prepared, join(folder, "database"), { recursive: true });
  const { KAFKA_BROKERS = "", CLICKHOUSE_URL = "", REDIS_URL = "" } = ON_SERVERS ? process.env : {};
  const variables: Record<string, string> = {
    PORT: "0",
    HOST: "127.0.0.1",
    FOYER_DATA_DIR: folder,
    FOYER_ROOT_KEY: ROOT_KEY,
    FOYER_SECRET_KEY: ON_SERVERS ? "a-secret-key-for-tests-that-is-long-enough" : "",
    FOYER_NAMESPACE: namespace,
    // The cause of a 503 is a warning.
    FOYER_LOG_LEVEL: "warn",
    // Tests share two cores, and only the tests of outages are about the deadline.
    FOYER_HOME_DEADLINE_MS: "20000",
    DATABASE_URL: ON_SERVERS ? await createDatabase(namespace) : "",
    KAFKA_BROKERS,
    CLICKHOUSE_URL,
    REDIS_URL,
    ...overrides,
  };
  return { variables, remove: () => rm(folder, { recursive: true, force: true }) };
}
