import assert from "node:assert";
import { mock } from "node:test";
import { setTimeout } from "node:timers/promises";
import pg from "pg";
import { startService } from "../src/cli/service.ts";
import { readConfig } from "../src/platform/config.ts";
import { ORDER_EXPIRES_MS } from "../src/qa/reading/orders.ts";
import { client, newOrganisation, type Org } from "../test/support/client.ts";
import { createHotQuestion, type HotQuestion, votingOn } from "./qa-question.ts";
import { startBaseline, startInstallation } from "./support/processes.ts";
import { report, secondsFor } from "./support/report.ts";
import { runWrk, sideBySide } from "./support/wrk.ts";

async function copyToBaselineTables(connectionString: string): Promise<void> {
  const db = new pg.Client(connectionString);
  await db.connect();
  await db.query(`
    create table baseline_questions as
      select id, title, body, '' as accepted from qa_posts join items on ref = 'question:' || id;
    create table baseline_answers with (fillfactor = 90) as
      select question, id, author, body, up, down, created_at from qa_posts where number > 0;
    create table baseline_votes with (fillfactor = 70) as select post as answer, person, dir, 0 as previous from votes;
    alter table baseline_questions add primary key (id);
    alter table baseline_answers add primary key (id);
    alter table baseline_votes add primary key (answer, person);
    create index on baseline_answers (question)`);
  await db.query("vacuum analyze");
  await db.end();
}

/** No refresh call: the workers run as they do by default. */
async function secondsUntilCounted(org: Org, { id, people }: HotQuestion): Promise<number> {
  const answer = await org.as("writer-1").post(`/questions/${id}/answers`, { body: "Late." });
  await org.as(people[0] as string).post(`/answers/${answer.id}/vote`, { dir: 1 });
  return secondsFor(async () => {
    while ((await org.as("writer-2").get(`/questions/${id}?sort=newest`)).answers[0].up === 0)
      await setTimeout(50);
  });
}

/** Two more web processes' worth of service, whose clock can be moved past the expiry. */
async function rebuildsAtExpiry(
  variables: Record<string, string>,
  { id, tokens }: HotQuestion,
): Promise<number> {
  let ahead = 0;
  const options = { config: readConfig(variables), role: "web" as const, clock: () => Date.now() + ahead };
  const services = [await startService(options), await startService(options)];
  try {
    const read = (turn: number) =>
      client(services[turn % 2]?.url as string, tokens[turn]).get(`/questions/${id}`);
    await Promise.all([read(0), read(1)]);
    await setTimeout(3000);
    const spies = services.map(({ services: { cache } }) => mock.method(cache, "setSorted"));
    ahead = ORDER_EXPIRES_MS + 1;
    const pages = await Promise.all(Array.from({ length: 1000 }, (_, turn) => read(turn)));
    assert(pages.every(({ answers }) => answers.length === 20));
    await setTimeout(500);
    return spies.reduce((total, spy) => total + spy.mock.callCount(), 0);
  } finally {
    await Promise.all(services.map((service) => service.stop()));
  }
}

export async function benchQa(): Promise<void> {
  const foyer = await startInstallation("servers");
  const DATABASE_URL = foyer.variables.DATABASE_URL as string;
  const sql = await startBaseline("sql-qa", { DATABASE_URL });
  try {
    const org = await newOrganisation(foyer.url);
    const question = await createHotQuestion(org);
    const { id, people, tokens } = question;
    await copyToBaselineTables(DATABASE_URL);
    const order = async (url: string, secret?: string) =>
      (await client(url, secret).get(`/questions/${id}`)).answers.map((answer: { id: string }) => answer.id);
    assert.deepEqual(await order(foyer.url, tokens[0]), await order(sql.url, people[0]));

    function reading(url: string, secrets: string[]) {
      const whileVoting = votingOn(url, question, secrets);
      const requests = secrets.map((secret) => ({ path: `/api/v1/questions/${id}`, secret }));
      return () => whileVoting(() => runWrk(url, requests));
    }
    const reads = await sideBySide({ reads: reading(foyer.url, tokens), sqlReads: reading(sql.url, people) });
    const readRatio = reads.reads.perSecond / reads.sqlReads.perSecond;
    report("a hot question, signed in, against sorting in PostgreSQL", readRatio, { atLeast: 10 }, "x");

    // Everyone votes up and then down, so that each request changes a vote.
    function voting(url: string, secrets: string[]) {
      const path = `/api/v1/answers/${question.answers[0]}/vote`;
      const requests = [1, -1].flatMap((dir) =>
        secrets.map((secret) => ({ method: "POST", path, secret, body: { dir } })),
      );
      return () => runWrk(url, requests);
    }
    const votes = await sideBySide({ votes: voting(foyer.url, tokens), sqlVotes: voting(sql.url, people) });
    const voteRatio = votes.votes.perSecond / votes.sqlVotes.perSecond;
    report("votes on one answer, against updating its row", voteRatio, { atLeast: 3 }, "x");

    report("from a vote to other readers", await secondsUntilCounted(org, question), { under: 5 }, " s");
    const rebuilds = await rebuildsAtExpiry(foyer.variables, question);
    assert(rebuilds > 0, "The order was never rebuilt.");
    report("rebuilds for 1,000 requests at expiry, on two services", rebuilds, { under: 2 });
  } finally {
    await Promise.all([foyer.stop(), sql.stop()]);
  }
}
