import assert from "node:assert";
import pg from "pg";
import { DAY, HOUR } from "../src/platform/clock.ts";
import { client, idsOf, newOrganisation, type Org } from "../test/support/client.ts";
import { range } from "../test/support/records.ts";
import { CREATE_GRANTS } from "./baselines/sql-rights.ts";
import { inParallel, whileRepeating } from "./support/background.ts";
import { Company, STANDARD, seededRandom } from "./support/company.ts";
import { prepareHomeLoad } from "./support/home-load.ts";
import { prepareHtmlLoad } from "./support/html-load.ts";
import { startBaseline, startInstallation } from "./support/processes.ts";
import { report } from "./support/report.ts";
import { runWrk, sideBySide } from "./support/wrk.ts";

const TOPICS = 60;
const FOLLOWED = { followedTopic: 20, followedPerson: 200 };
const QUESTION_SPACES = 10;
const QUESTIONS_EACH = 300;
const PAGES_READ = 200;
const QUESTIONS_SEEN = 3;
const INCLUDE = "?include=questions,following";

/** 3,000 questions of the last month, in two topics each and with two answers. Half are in closed spaces. */
async function askQuestions(org: Org, people: string[]): Promise<void> {
  const random = seededRandom(6);
  const below = (limit: number): number => Math.floor(random() * limit);
  const written = (id: string, time: number) => ({
    id,
    author: people[below(people.length)],
    body: `The details of ${id}, at the length of a sentence or two. `.repeat(4),
    up: below(20),
    down: below(3),
    createdAt: new Date(time).toISOString(),
  });
  for (const space of range(QUESTION_SPACES, "space-")) {
    const times = new Map(
      range(QUESTIONS_EACH, `${space}-q`).map((id) => [id, Date.now() - HOUR - below(29 * DAY)]),
    );
    await org.post(`/import/qa?space=${space}`, {
      questions: [...times].map(([id, time]) => ({
        ...written(id, time),
        title: `${range(6, "")
          .map(() => below(1e6).toString(36))
          .join(" ")}?`,
        topics: [`topic-${below(TOPICS / 2)}`, `topic-${TOPICS / 2 + below(TOPICS / 2)}`],
      })),
      answers: [...times].flatMap(([question, time]) =>
        range(2, `${question}-a`).map((id) => ({ ...written(id, time + below(HOUR)), question })),
      ),
    });
  }
}

/** Stored directly, because 440,000 calls would take most of the run. */
async function follow(db: pg.Client, people: number): Promise<void> {
  for (const [kind, prefix, choices] of [
    ["followedTopic", "topic-", TOPICS],
    ["followedPerson", "person-", people],
  ] as const) {
    await db.query(
      `insert into marks (org, person, kind, target, present, version)
       select org, 'person-' || person, $1, $2 || (person + step * 7) % $3, true, 1
       from organisations, generate_series(0, $4 - 1) as person, generate_series(1, $5) as step`,
      [kind, prefix, choices, people, FOLLOWED[kind]],
    );
  }
  await db.query("update versions set version = version + 1 where scope = 'marks'");
}

async function fillBaselineTables(db: pg.Client, seen: [person: string, question: string][]): Promise<void> {
  await db.query(`${CREATE_GRANTS}
    create table baseline_topic_scores as
      select unnest(topics) collate "C" as topic, ref as question, space, author,
        (select max(up / (up + down + 4.0::float8)) from qa_posts where org = items.org and question = substr(ref, 10))
          / (1 + extract(epoch from now() - created_at)::float8 / 259200) as score
      from items where kind = 'question';
    create index on baseline_topic_scores (topic, score desc) include (question, space, author);
    create table baseline_seen (person text collate "C", ref text collate "C", primary key (person, ref));
    create index on timeline_entries (org, author, at, id) include (item, answer)`);
  await db.query("insert into baseline_seen select unnest($1::text[]), 'question:' || unnest($2::text[])", [
    seen.map(([person]) => person),
    seen.map(([, question]) => question),
  ]);
  await db.query("vacuum analyze");
}

export async function benchFeeds(): Promise<void> {
  const company = new Company(STANDARD);
  const foyer = await startInstallation("servers");
  const DATABASE_URL = foyer.variables.DATABASE_URL as string;
  const bare = await startBaseline("bare-hono");
  const sql = await startBaseline("sql-feeds", { DATABASE_URL });
  const db = new pg.Client(DATABASE_URL);
  try {
    await db.connect();
    const org = await newOrganisation(foyer.url);
    await company.createIn(org);
    await askQuestions(org, company.people);
    const seen = company.people.flatMap((person, index) =>
      range(QUESTIONS_SEEN, "").map((_, turn): [string, string] => [
        person,
        `space-${2 * turn}-q${index % QUESTIONS_EACH}`,
      ]),
    );
    await inParallel(64, seen, ([person, question]) => org.as(person).post(`/questions/${question}/view`));
    await company.reportReads(org, () => PAGES_READ);
    await follow(db, company.people.length);
    await fillBaselineTables(db, seen);
    const home = await prepareHomeLoad(foyer.url, org, company.people, INCLUDE);

    const ask = (url: string, turn: number, path: string) =>
      client(url, home.requests[(turn * 37) % home.requests.length]?.secret).get(path);
    for (const turn of [1, 2, 3]) {
      const [ours, theirs] = await Promise.all(
        [foyer, sql].map(({ url }) => ask(url, turn, "/feed/following")),
      );
      assert.deepEqual(idsOf(ours), idsOf(theirs));
    }

    // Under load, answers are sampled: each must be full and not degraded.
    function reading(url: string, path: string) {
      const requests = home.requests.map(({ secret }) => ({ path: `/api/v1${path}`, secret }));
      async function check(turn: number): Promise<void> {
        const { items, degraded = [] } = await ask(url, turn, path);
        assert.deepEqual([items.length, degraded], [20, []]);
      }
      return () => whileRepeating(2, check, () => runWrk(url, requests));
    }
    const loads = await sideBySide({
      topics: reading(foyer.url, "/feed/topics"),
      "topics in SQL": reading(sql.url, "/feed/topics"),
      following: reading(foyer.url, "/feed/following"),
      "following in SQL": reading(sql.url, "/feed/following"),
      "following, ranked": reading(foyer.url, "/feed/following?sort=ranked"),
      home: home.run,
      "home in HTML": await prepareHtmlLoad(foyer, org.id, company.people),
      bare: () => runWrk(bare.url, home.requests),
    });
    for (const feed of ["topics", "following"] as const) {
      const ratio = loads[feed].perSecond / loads[`${feed} in SQL`].perSecond;
      report(`the feed of ${feed} against one SQL query`, ratio, { atLeast: 5 }, "x");
    }
    const share = (100 * loads.home.perSecond) / loads.bare.perSecond;
    report("home with all sections against bare Hono", share, { atLeast: 15 }, "%");
    const inHtml = (100 * loads["home in HTML"].perSecond) / loads.home.perSecond;
    report("the same in HTML against its JSON", inHtml, { atLeast: 50 }, "%");
  } finally {
    await Promise.all([db.end(), foyer.stop(), bare.stop(), sql.stop()]);
  }
}
