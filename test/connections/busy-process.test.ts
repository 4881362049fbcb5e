import { setImmediate } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { readConfig } from "../../src/platform/config.ts";
import { openPostgres } from "../../src/platform/database/postgres.ts";
import { createLog } from "../../src/platform/log.ts";
import { freshEnvironment, ON_SERVERS } from "../support/environment.ts";

const SLEEP = { name: "sleep", text: "select 1 as one from pg_sleep($1)" };

async function connectedDatabase() {
  const { variables, remove } = await freshEnvironment();
  const database = openPostgres(readConfig(variables), createLog("silent"));
  onTestFinished(() => database.close().finally(remove));
  await database.runPrepared(SLEEP, [0]);
  return database;
}

test.runIf(ON_SERVERS)("a process that was busy for seconds does not blame PostgreSQL", async () => {
  const { runPrepared } = await connectedDatabase();
  const answer = runPrepared(SLEEP, [0.2]);
  await setImmediate();
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 3200);
  expect(await answer).toEqual([{ one: 1 }]);
  expect(await runPrepared(SLEEP, [0])).toEqual([{ one: 1 }]);
});

test.runIf(ON_SERVERS)(
  "statements that get no answer are refused, and give up their connections",
  async () => {
    const { runPrepared } = await connectedDatabase();
    const refusals = await Promise.allSettled([runPrepared(SLEEP, [30]), runPrepared(SLEEP, [30])]);
    const refusal = { reason: { status: 503, message: expect.stringContaining("database") } };
    expect(refusals).toMatchObject([refusal, refusal]);
    await expect.poll(() => runPrepared(SLEEP, [0]), { timeout: 10_000 }).toEqual([{ one: 1 }]);
  },
);
