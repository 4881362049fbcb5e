import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { Session } from "chdb";
import { afterAll, beforeAll, expect, test } from "vitest";
import { analystStatements } from "../../src/analytics/sql/analyst.ts";
import { type RunningService, startService } from "../../src/cli/service.ts";
import { DAY } from "../../src/platform/clock.ts";
import { readConfig } from "../../src/platform/config.ts";
import { client, newOrganisation, type Org } from "../support/client.ts";
import { freshEnvironment, ROOT_KEY } from "../support/environment.ts";
import { NOW } from "../support/foyer.ts";
import { CAST, event, page, views } from "../support/records.ts";

// chDB can neither create a user nor sign in as one. But it reads users and their grants from a file, and runs a
// view with its definer's rights. So the analyst is declared there, and each query runs in a view that they define.

const ANALYST = "foyer_analyst_dana";
const DANA = { user: "dana", passwordHash: "0".repeat(64) };
const GRANT = analystStatements("foyer", "", DANA).at(-1);

let environment: Awaited<ReturnType<typeof freshEnvironment>>;
let engine: Session;
let foyer: RunningService;
let now = NOW;
let org: Org;

async function startEngineWithAnalyst(folder: string): Promise<Session> {
  const [config, users] = [join(folder, "config.xml"), join(folder, "users.xml")];
  await writeFile(config, `<clickhouse><users_config>${users}</users_config></clickhouse>`);
  await writeFile(
    users,
    `<clickhouse><profiles><default/></profiles><users>
       <default><password/><access_management>1</access_management></default>
       <${ANALYST}><password/><grants><query>${GRANT.replace(/ TO .*/, "")}</query></grants></${ANALYST}>
     </users></clickhouse>`,
  );
  return new Session(join(folder, "warehouse"), { connectionArgs: [`--config-file=${config}`] });
}

async function createViews(org: Org, user: string): Promise<string[]> {
  const { statements } = await client(foyer.url, ROOT_KEY).post(`/orgs/${org.id}/analyst-sql`, {
    ...DANA,
    user,
  });
  for (const statement of statements.slice(0, -2)) await run(statement);
  return statements;
}

/** The service runs on this thread too, so a query must not hold it up. */
const run = async (query: string) =>
  (await engine.queryAsync(query, { format: "JSONEachRow" }))
    .text()
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

async function asAnalyst(query: string) {
  await run("DROP VIEW IF EXISTS default.probe");
  await run(`CREATE VIEW default.probe DEFINER = ${ANALYST} SQL SECURITY DEFINER AS ${query}`);
  return run("SELECT * FROM default.probe");
}

/** A view with parameters has no columns, and cannot be selected from as it is. */
async function tablesOf(database: string): Promise<string[]> {
  const tables = await run(`SELECT name FROM system.tables WHERE database = '${database}'
    AND name IN (SELECT table FROM system.columns WHERE database = '${database}')`);
  return tables.map(({ name }) => `${database}.${name}`);
}

beforeAll(async () => {
  environment = await freshEnvironment({ CLICKHOUSE_URL: "" });
  engine = await startEngineWithAnalyst(environment.variables.FOYER_DATA_DIR);
  foyer = await startService({ config: readConfig(environment.variables), clock: () => now });
  const other = await newOrganisation(foyer.url);
  org = await newOrganisation(foyer.url);
  await other.sync(CAST, page("theirs"));
  await org.sync(CAST, page("ours"), page("for-ann", { restrictedTo: ["user:ann"] }));
  await other.report(views("theirs", 3, NOW));
  await org.report(views("ours", 4, NOW), event("view", "for-ann", "ann", NOW));
  await org.refresh();
  await client(foyer.url, ROOT_KEY).post("/sql", { query: "SELECT 1" });
  await createViews(other, "eve");
  expect((await createViews(org, "dana")).at(-1)).toBe(GRANT);
});

afterAll(async () => {
  await foyer?.stop();
  engine?.close();
  await environment?.remove();
});

test("the grant lets an analyst read each of their views", async () => {
  const own = await tablesOf(ANALYST);
  expect(own).toHaveLength(14);
  for (const view of own) await asAnalyst(`SELECT * FROM ${view}`);
  expect(await asAnalyst(`SELECT title, readers FROM ${ANALYST}.page_daily`)).toEqual([
    { title: "Title of ours", readers: 4 },
  ]);
});

test("and no table, none of the operator's views, and no other analyst's", async () => {
  const others = [...(await tablesOf("foyer")), ...(await tablesOf("foyer_analyst_eve"))];
  expect(others).toEqual(
    expect.arrayContaining(["foyer.events", "foyer.page_daily", "foyer_analyst_eve.pages"]),
  );
  for (const source of [...others, "system.users"])
    await expect(asAnalyst(`SELECT * FROM ${source}`), source).rejects.toThrow("ACCESS_DENIED");
});

test("a pattern of table names matches none that the analyst may not read", async () => {
  const query = "SELECT person FROM merge('foyer', '^events$')";
  expect(await run(query)).toContainEqual({ person: "ann" });
  // The engine hides such tables from the pattern, so it finds nothing to refuse.
  await expect(asAnalyst(query)).rejects.toThrow("no tables satisfied provided regexp");
});

test("a page that one person could open brings none of those days with it", async () => {
  await org.sync(page("for-ann", { restrictedTo: null }));
  await org.get("/analytics/activity");
  now += DAY;
  await org.report(views("for-ann", 3, now));
  await org.refresh();
  expect(await asAnalyst(`SELECT day, readers FROM ${ANALYST}.page_daily WHERE page = 'for-ann'`)).toEqual([
    { day: "2026-06-18", readers: 3 },
  ]);
});
