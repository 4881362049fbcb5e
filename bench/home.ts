import { setTimeout } from "node:timers/promises";
import pg from "pg";
import { newOrganisation, type Org } from "../test/support/client.ts";
import { event, page } from "../test/support/records.ts";
import { whileRepeating } from "./support/background.ts";
import { Company, STANDARD } from "./support/company.ts";
import { prepareHomeLoad } from "./support/home-load.ts";
import { startBaseline, startInstallation } from "./support/processes.ts";
import { report, secondsFor } from "./support/report.ts";
import { type Load, runWrk, sideBySide } from "./support/wrk.ts";

const READS_EACH = 1800;

async function fillBaselineTables(
  connectionString: string,
  company: Company,
  top: { id: string; score: number }[],
) {
  const db = new pg.Client(connectionString);
  await db.connect();
  const pages = top.map(({ id, score }) => ({ ...company.pageRecord(Number(id.split("-")[1])), score }));
  await db.query(
    `create table baseline_pages as select *, 'Space ' || space as space_name, 'Name of ' || author as author_name
     from json_to_recordset($1) as (id text, title text, url text, space text, author text, score float8)`,
    [JSON.stringify(pages)],
  );
  await db.query(`
    create table baseline_access (person text collate "C", space text collate "C");
    create table baseline_reads (person text collate "C", page text collate "C")`);
  const spaces = Array.from({ length: company.size.spaces }, (_, index) => index);
  for (const [index, person] of company.people.entries()) {
    const readable = spaces.filter((space) => company.mayRead(index, space));
    const read = [...company.readsOf(index, READS_EACH).keys()];
    await db.query("insert into baseline_access select $1, 'space-' || unnest($2::int[])", [
      person,
      readable,
    ]);
    await db.query("insert into baseline_reads select $1, 'page-' || unnest($2::int[])", [person, read]);
  }
  await db.query(`
    create index on baseline_pages (score desc);
    alter table baseline_access add primary key (person, space);
    alter table baseline_reads add primary key (person, page)`);
  await db.query("vacuum analyze");
  await db.query("checkpoint").catch(() => {});
  await db.end();
}

/** Ten edits a second to pages on the list, and one change a second to a space's grants or a team's members. */
function withChanges(
  org: Org,
  company: Company,
  top: { id: string }[],
  run: () => Promise<Load>,
): () => Promise<Load> {
  let changes = 0;
  function editPage(): Promise<void> {
    const record = company.pageRecord(Number(top[changes++ % 100]?.id.split("-")[1]));
    return org.sync({ ...record, title: `${record.title} v${changes}`, updatedAt: new Date().toISOString() });
  }
  function changeAccess(turn: number): Promise<void> {
    const newcomer = [`user:${company.people[changes % company.size.people]}`];
    return org.sync(turn % 2 ? company.teamRecord(3, newcomer) : company.spaceRecord(7, newcomer));
  }
  return () => whileRepeating(10, editPage, () => whileRepeating(1, changeAccess, run));
}

/** No refresh call: the workers run as they do by default. */
async function secondsUntilTrending(org: Org, company: Company): Promise<number> {
  const id = `burst-${Date.now()}`;
  const [watcher, author, ...readers] = company.people as [string, string, ...string[]];
  await org.sync(page(id, { space: "space-0", author }));
  return secondsFor(async () => {
    await org.report(readers.slice(0, 500).map((reader) => event("view", id, reader)));
    while (!(await org.as(watcher).home()).includes(id)) await setTimeout(100);
  });
}

export async function benchHome(mode: "servers" | "embedded"): Promise<void> {
  const company = new Company(STANDARD);
  const foyer = await startInstallation(mode);
  const bare = await startBaseline("bare-hono");
  const sql = await startBaseline("sql-home", { DATABASE_URL: foyer.variables.DATABASE_URL ?? "" });
  try {
    const org = await newOrganisation(foyer.url);
    await company.createIn(org);
    await company.reportReads(org, () => READS_EACH);
    const top = await org.trending();
    if (mode === "servers") await fillBaselineTables(foyer.variables.DATABASE_URL as string, company, top);
    const home = await prepareHomeLoad(foyer.url, org, company.people);
    const asPeople = company.people.map((secret) => ({ path: "/", secret }));

    const contenders = {
      bare: () => runWrk(bare.url, home.requests),
      home: home.run,
      changing: withChanges(org, company, top, home.run),
    };
    if (mode === "servers") {
      const loads = await sideBySide({ ...contenders, sql: () => runWrk(sql.url, asPeople) });
      reportLoads(mode, loads, 50);
      report(
        "home against the SQL baseline",
        loads.home.perSecond / loads.sql.perSecond,
        { atLeast: 8 },
        "x",
      );
      report("home p99", loads.home.p99Ms, { under: 25 }, " ms");
    } else {
      reportLoads(mode, await sideBySide(contenders), 40);
    }

    // The second burst comes just after a ranking, and so waits for a whole interval.
    const delays = [await secondsUntilTrending(org, company), await secondsUntilTrending(org, company)];
    report(`from a burst of views to the home page, ${mode}`, Math.max(...delays), { under: 60 }, " s");
  } finally {
    await Promise.all([foyer.stop(), bare.stop(), sql.stop()]);
  }
}

function reportLoads(
  mode: string,
  { bare, home, changing }: Record<"bare" | "home" | "changing", Load>,
  share: number,
) {
  report(`home against bare Hono, ${mode}`, (100 * home.perSecond) / bare.perSecond, { atLeast: share }, "%");
  report(
    `home kept during changes, ${mode}`,
    (100 * changing.perSecond) / home.perSecond,
    { atLeast: 75 },
    "%",
  );
}
