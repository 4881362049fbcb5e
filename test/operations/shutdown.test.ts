import { once } from "node:events";
import { request } from "node:http";
import { type AddressInfo, connect, createServer } from "node:net";
import pg from "pg";
import { expect, onTestFinished, test } from "vitest";
import { startService } from "../../src/cli/service.ts";
import { readConfig } from "../../src/platform/config.ts";
import { backEnd, client, newOrganisation, type Org } from "../support/client.ts";
import { freshEnvironment, ON_SERVERS, ROOT_KEY } from "../support/environment.ts";
import { runFoyer, startFoyer } from "../support/program.ts";
import { CAST, page } from "../support/records.ts";

async function installation(settings: Record<string, string>) {
  const { variables, remove } = await freshEnvironment({ FOYER_LOG_LEVEL: "info", ...settings });
  onTestFinished(remove);
  return variables;
}

async function serve(variables: Record<string, string>) {
  const service = await startFoyer(["serve"], variables);
  onTestFinished(async () => void (await service.stop("SIGKILL")));
  return service;
}

/** Resolves once the service has begun a write whose body is still to come. */
async function beginWrite(url: string, { apiKey }: Org) {
  const headers = {
    authorization: `Bearer ${apiKey}`,
    "content-type": "application/json",
    expect: "100-continue",
  };
  const writing = request(`${url}/api/v1/users/late`, { method: "PUT", headers }).on("error", () => {});
  await once(writing, "continue");
  return async () => (await once(writing.end('{"name":"Late"}'), "response"))[0].resume().statusCode;
}

const messagesIn = (log: string): string[] => log.split("\n").map((line) => JSON.parse(line).msg);

test("SIGTERM ends readiness, lets a request finish, and stores what was in memory", async () => {
  const variables = await installation({ FOYER_STOP_DELAY_MS: "3000" });
  const { url, stop } = await serve(variables);
  const org = await newOrganisation(url);
  await org.sync(CAST, page("p"));
  const finishWrite = await beginWrite(url, org);
  // Browsers open connections in advance, and may never use them.
  await once(
    connect(Number(new URL(url).port), "127.0.0.1").on("error", () => {}),
    "connect",
  );

  const ending = stop();
  await expect.poll(async () => (await fetch(`${url}/readyz`)).status, { timeout: 3000 }).toBe(503);
  const home = await org.as("ann").send("GET", "/home");
  expect([home.status, home.headers.get("connection")]).toEqual([200, "close"]);
  stop("SIGINT");
  const isListening = () =>
    fetch(`${url}/healthz`).then(
      ({ ok }) => ok,
      () => false,
    );
  await expect.poll(isListening, { timeout: 10_000 }).toBe(false);
  expect(await finishWrite()).toBeLessThan(300);

  const { exitCode, stderr } = await ending;
  expect(messagesIn(stderr)).toEqual(["started", "stopping", "This process is stopping.", "stopped"]);
  expect(exitCode).toBe(0);
  const next = await startService({ config: readConfig({ ...variables, FOYER_STOP_DELAY_MS: "0" }) });
  onTestFinished(async () => void (await next.stop()));
  const after = backEnd(next.url, org.id, org.apiKey);
  expect(await after.as("late").get("/me")).toMatchObject({ name: "Late" });
  await after.refresh();
  expect(await next.services.warehouse.select("SELECT person FROM home_impressions")).toEqual([
    { person: "ann" },
  ]);
});

test("a request that never ends is given up on, and the exit code tells", async () => {
  const { url, stop } = await serve(await installation({ FOYER_STOP_TIMEOUT_MS: "2000" }));
  await beginWrite(url, await newOrganisation(url));
  const { exitCode, stderr } = await stop();
  expect(messagesIn(stderr)).toContain("gave up waiting for the requests to stop");
  expect(exitCode).toBe(1);
});

test.runIf(ON_SERVERS)("so is a worker whose query hangs", async () => {
  const variables = await installation({ FOYER_STOP_TIMEOUT_MS: "2000" });
  const { stop } = await serve(variables);
  const other = new pg.Client(variables.DATABASE_URL);
  await other.connect();
  onTestFinished(() => other.end());
  await other.query("begin; lock table outbox");
  const waiting = "select from pg_locks where relation = 'outbox'::regclass and not granted";
  await expect
    .poll(async () => (await other.query(waiting)).rowCount, { timeout: 20_000 })
    .toBeGreaterThan(0);

  const { exitCode, stderr } = await stop();
  expect(messagesIn(stderr)).toContain("gave up waiting for the workers to stop");
  expect(exitCode).toBe(1);
});

test("a first start that finds its port taken still shows the root key that it made", async () => {
  const taken = createServer().listen(0, "127.0.0.1");
  await once(taken, "listening");
  onTestFinished(() => void taken.close());
  const variables = await installation({ FOYER_ROOT_KEY: "" });
  const failed = await runFoyer(["serve"], {
    ...variables,
    PORT: String((taken.address() as AddressInfo).port),
  });
  expect(failed).toMatchObject({ exitCode: 1, stderr: expect.stringContaining("is in use. Set PORT") });

  const { url } = await serve(variables);
  const root = client(url, /foyer_root_\S+/.exec(failed.stdout)?.[0]);
  expect(await root.post("/orgs", { id: "acme", name: "Acme" })).toMatchObject({ id: "acme" });
});

test.skipIf(ON_SERVERS)(
  "a crash while the embedded warehouse is at work ends the process with code 1",
  async () => {
    const crashOnSignal = "process.on('SIGUSR2',()=>{throw(Error('planted'))})";
    const service = await serve(
      await installation({ NODE_OPTIONS: `--import=data:text/javascript,${crashOnSignal}` }),
    );
    const ask = (query: string) => client(service.url, ROOT_KEY).post("/sql", { query });
    let isOver = false;
    void Promise.allSettled([ask("SELECT sleepEachRow(0.01) FROM numbers(100)")]).then(() => (isOver = true));
    const running = "SELECT query FROM system.processes WHERE query LIKE 'SELECT sleep%'";
    while (!isOver && !(await ask(running)).output.includes("sleepEachRow"));
    expect(await service.stop("SIGUSR2")).toMatchObject({
      exitCode: 1,
      stderr: expect.stringContaining("the process crashed"),
    });
  },
);
