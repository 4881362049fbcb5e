import pg from "pg";
import { newOrganisation, type Org } from "../test/support/client.ts";
import { range, space, user } from "../test/support/records.ts";
import { p95Of, timeColdSearches } from "./search-cold.ts";
import { QUERY_KINDS, type QueryKind, queryFor, questionOf } from "./search-corpus.ts";
import { startBaseline, startInstallation } from "./support/processes.ts";
import { report, secondsFor } from "./support/report.ts";
import { type LoadRequest, runWrk, sideBySide } from "./support/wrk.ts";

const SPACES = 100;
const READERS = range(2000, "reader-");
const LOADED_AT_ONCE = 10_000;
const QUERIES_PER_RUN = 12_000;
const TIMED_ALONE = 200;

const CALLS: Record<QueryKind, string> = {
  search: "/search?limit=20&q=",
  suggestions: "/search/suggestions?limit=7&q=",
  similar: "/questions/similar?limit=5&title=",
};

/** Straight into the tables, because asking 200,000 questions one by one would take most of the run. */
async function loadQuestions(db: pg.Client, count: number): Promise<void> {
  await db.query("create temporary table made_up (id text, space text, title text, body text, answer text)");
  for (let first = 0; first < count; first += LOADED_AT_ONCE) {
    const rows = Array.from({ length: LOADED_AT_ONCE }, (_, offset) => first + offset).map((number) => ({
      ...questionOf(number),
      id: `q${number}`,
      space: `space-${number % SPACES}`,
    }));
    await db.query("insert into made_up select * from json_populate_recordset(null::made_up, $1)", [
      JSON.stringify(rows),
    ]);
  }
  await db.query(`
    insert into items (org, ref, title, url, space, author, topics, status, deleted, created_at, updated_at, version)
    select org, 'question:' || made_up.id, title, '/questions/' || made_up.id, space, '', '{}', 'current', false, '2020-01-01', '2020-01-01', 1
    from made_up, organisations;
    insert into questions (org, id, answer_count, active_at)
    select org, made_up.id, (answer is not null)::integer, now() from made_up, organisations;
    insert into qa_posts (org, question, id, number, body, created_at)
    select org, made_up.id, post.id, number, post.body, now() from made_up, organisations,
      lateral (values (made_up.id, 0, body), ('a' || made_up.id, 1, answer)) as post (id, number, body)
    where post.body is not null;
    create table baseline_questions as
    select id, title, to_tsvector('english', title) as title_words,
      setweight(to_tsvector('english', title), 'A') || to_tsvector('english', concat_ws(' ', body, answer)) as all_words
    from made_up;
    create index on baseline_questions using gin (title_words);
    create index on baseline_questions using gin (all_words)`);
}

async function tokensOf(org: Org): Promise<string[]> {
  const tokens: string[] = [];
  for (const user of READERS) tokens.push((await org.post("/tokens", { user })).token);
  return tokens;
}

interface Query extends LoadRequest {
  /** The id of the question that it was made from. */
  inMind: string;
}

/** As a person feels it. It also shows that both sides do the job. */
async function oneAtATime(url: string, queries: Query[]): Promise<{ p95: number; found: number }> {
  const times: number[] = [];
  let found = 0;
  for (const { path, secret, inMind } of queries) {
    const seconds = await secondsFor(async () => {
      const response = await fetch(url + path, { headers: { authorization: `Bearer ${secret}` } });
      const { items } = await response.json();
      if (!Array.isArray(items)) throw new Error(`${path} gave ${response.status}`);
      if (items.some(({ id }) => id === inMind)) found++;
    });
    times.push(1000 * seconds);
  }
  return { p95: p95Of(times), found };
}

export async function benchSearch(count: number): Promise<void> {
  const foyer = await startInstallation("servers");
  const DATABASE_URL = foyer.variables.DATABASE_URL as string;
  const baseline = await startBaseline("sql-search", { DATABASE_URL });
  const db = new pg.Client(DATABASE_URL);
  try {
    await db.connect();
    const org = await newOrganisation(foyer.url);
    const spaces = range(SPACES, "space-").map((id) => space(id));
    await org.sync(
      READERS.map((id) => user(id)),
      user("guest", { guest: true }),
      spaces,
      space("space-0", ["everyone", "user:guest"]),
    );
    const tokens = await tokensOf(org);
    await loadQuestions(db, count);
    const indexing = await secondsFor(() => org.post("/admin/search/rebuild").then(org.refresh));
    await db.query("vacuum analyze");
    console.log(`  indexed ${count} questions in ${indexing.toFixed(1)} s`);
    const guest = (await org.post("/tokens", { user: "guest" })).token;
    const firstOf = (kind: QueryKind, round: number) =>
      CALLS[kind] + encodeURIComponent(queryFor(kind, (round * 4999) % count));
    for (const kind of QUERY_KINDS)
      await timeColdSearches(kind, db, org.as(READERS[0] as string), (round) => firstOf(kind, round));

    for (const kind of QUERY_KINDS) {
      const limit = /limit=\d+/.exec(CALLS[kind])?.[0];
      // Each run asks about other questions, so that it does not repeat the one before.
      const queriesFrom = (start: string) => {
        let asked = 0;
        return (length: number): Query[] =>
          Array.from({ length }, () => {
            const number = (asked * 7919) % count;
            const secret = tokens[asked++ % tokens.length] as string;
            return { secret, path: start + encodeURIComponent(queryFor(kind, number)), inMind: `q${number}` };
          });
      };
      const [ours, theirs] = [queriesFrom(`/api/v1${CALLS[kind]}`), queriesFrom(`/${kind}?${limit}&q=`)];
      const [early, stock] = [
        await oneAtATime(foyer.url, ours(TIMED_ALONE)),
        await oneAtATime(baseline.url, theirs(TIMED_ALONE)),
      ];
      console.log(
        `  ${kind} lists the question in mind for ${early.found} of ${TIMED_ALONE} queries, and ts_rank for ${stock.found}`,
      );
      const loads = await sideBySide({
        foyer: () => runWrk(foyer.url, ours(QUERIES_PER_RUN)),
        ts_rank: () => runWrk(baseline.url, theirs(QUERIES_PER_RUN)),
      });
      report(
        `${kind} against ts_rank, ${count} questions`,
        loads.foyer.perSecond / loads.ts_rank.perSecond,
        { atLeast: 2 },
        "x",
      );
      report(
        `${kind} p95, one at a time`,
        (await oneAtATime(foyer.url, ours(TIMED_ALONE))).p95,
        { under: 50 },
        " ms",
      );
      const asGuest = await oneAtATime(
        foyer.url,
        ours(TIMED_ALONE / 4).map((query) => ({ ...query, secret: guest })),
      );
      console.log(
        `  p95: ${early.p95.toFixed(1)} ms before the load, ${asGuest.p95.toFixed(1)} ms for a guest who sees 1%, ${stock.p95.toFixed(1)} ms for ts_rank`,
      );
    }
  } finally {
    await Promise.all([db.end(), foyer.stop(), baseline.stop()]);
  }
}
