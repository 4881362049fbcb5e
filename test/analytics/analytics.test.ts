import { readFileSync } from "node:fs";
import { parse } from "csv-parse/sync";
import { beforeAll, describe, expect, test } from "vitest";
import { applyRetention } from "../../src/analytics/retention.ts";
import { createUsage } from "../../src/analytics/usage/usage.ts";
import { DAY, HOUR } from "../../src/platform/clock.ts";
import { CHROMIUM, seriousViolations, useBrowser } from "../support/browser.ts";
import { client, idsOf, type Org } from "../support/client.ts";
import { ROOT_KEY } from "../support/environment.ts";
import { NOW, useFoyer } from "../support/foyer.ts";
import { keyOf } from "../support/inside.ts";
import { pagesAs } from "../support/pages.ts";
import { runFoyer } from "../support/program.ts";
import { CROWD, event, group, page, range, space, user, views } from "../support/records.ts";
import { countable, dayOf, expectedReports, rowsOf } from "./support.ts";

const foyer = useFoyer();
const TODAY = dayOf(NOW);
const BOSS = user("boss", { admin: true });
const subjects = (people: string[]) => people.map((person) => `user:${person}`);
const operator = () => client(foyer.url, ROOT_KEY);
const topIds = async (caller) => idsOf({ items: await rowsOf(caller, "top-pages") }).sort();
const viewsToday = async (caller, query = "") => (await rowsOf(caller, "activity", query)).at(-1).views;

async function select(query: string) {
  const { output } = await operator().post("/sql", { query, format: "json" });
  return output
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

test("reports equal a brute-force count of a log with repeats, unlikes, bots and unknown people", async () => {
  const pages = range(7, "p");
  const org = await foyer.organisation(
    pages.map((id) => page(id)),
    user("robot", { bot: true }),
  );
  const log = Array.from({ length: 900 }, (_, step) => ({
    type: ["view", "view", "like", "view", "comment", "unlike", "view", "like", "view", "view", "view"][
      step % 11
    ],
    page: [...pages, "missing"][((step * step) % 13) % 8],
    user: [...CROWD.slice(0, 15), "robot", "stranger"][step % 17],
    at: NOW - (step ** 2 % 977) * HOUR,
  }));
  const events = log.map(({ type, page, user, at }) => event(type, page, user, at));
  await org.report(events);
  await org.refresh();
  await org.report(events.slice(300));
  await org.refresh();
  const counted = countable(log.filter((each) => CROWD.includes(each.user) && each.page !== "missing"));
  for (const [name, expected] of Object.entries(expectedReports(counted, dayOf(NOW - 29 * DAY), TODAY))) {
    expect(expected.length, name).toBeGreaterThan(0);
    expect(await rowsOf(org, name), name).toMatchObject(expected);
  }
});

describe("what a caller's reports cover", () => {
  const TEAM = CROWD.slice(0, 5);
  let org: Org;
  beforeAll(async () => {
    org = await foyer.organisation([
      BOSS,
      user("steward"),
      group("team", subjects([...TEAM, "steward"])),
      {
        ...space("team"),
        grants: [
          { subject: "group:team", role: "reader" },
          { subject: "user:steward", role: "admin" },
        ],
      },
      space("pair", subjects(["boss", TEAM[0]])),
      page("plain"),
      page("parent"),
      page("child", { parent: "parent" }),
      page("for-team", { restrictedTo: ["group:team"] }),
      page("for-few", { restrictedTo: subjects(["boss", ...TEAM.slice(0, 3)]) }),
      page("draft", { status: "draft" }),
      page("in-team", { space: "team" }),
      page("in-pair", { space: "pair" }),
    ]);
    await org.report(
      ["plain", "child", "for-team", "for-few", "draft", "in-team", "in-pair"].flatMap((id) =>
        views(id, 3, NOW),
      ),
    );
    await org.refresh();
  });

  test("is what they may open, in lists and in totals, and never what only a few may open", async () => {
    const { secret } = await foyer.services.credentials.issue({
      org: await keyOf(foyer, org),
      kind: "key",
      scope: "analytics",
    });
    for (const [caller, expected] of [
      [org.as("boss"), ["child", "plain"]],
      [org.as("steward"), ["in-team"]],
      [client(foyer.url, secret), ["child", "plain"]],
      [org, ["child", "for-team", "in-team", "plain"]],
    ]) {
      expect(await topIds(caller)).toEqual(expected);
      expect(await viewsToday(caller)).toBe(3 * expected.length);
    }
    expect(await viewsToday(org.as("boss"), "space=pair")).toBe(0);
  });

  test("follows a change to an ancestor from the next request on", async () => {
    for (const [change, expected] of [
      [{ restrictedTo: ["group:team"] }, ["plain"]],
      [{ restrictedTo: ["group:team", "user:boss"] }, ["child", "plain"]],
      [{ status: "archived" }, ["plain"]],
      [{ status: "current", restrictedTo: null }, ["child", "plain"]],
    ]) {
      await org.sync(page("parent", change));
      expect(await topIds(org.as("boss"))).toEqual(expected);
    }
  });

  test.for([
    ["steward", "groups", 403],
    ["steward", "empty-searches", 403],
    ["steward", "activity?space=open", 404],
    ["boss", "activity?space=team", 404],
    ["boss", "groups?space=open", 400],
    ["boss", "activity?from=2026-02-30", 400],
    ["boss", "activity?from=2026-02-02&to=2026-02-01", 400],
    ["boss", "activity?from=1999-01-01", 400],
  ])("%s asking for %s gets %i", async ([person, path, status]) => {
    expect((await org.as(person).send("GET", `/analytics/${path}`)).status).toBe(status);
  });
});

test("a trending page's sparkline has the week's half days, oldest first, and is the same in a team's list", async () => {
  const org = await foyer.organisation(page("p"), group("team", subjects([...CROWD.slice(0, 5), "ann"])));
  await org.report(views("p", 3, NOW - 167 * HOUR), views("p", 9, NOW));
  await org.refresh();
  const ann = await pagesAs(foyer, org, "ann");
  for (const path of ["/", "/?group=team"]) {
    const [, points] = /<polyline points="([^"]*)"/.exec((await ann.get(path)).text);
    expect(points.split(" ").map((point) => 9 - Number(point.split(",")[1]))).toEqual([
      3,
      ...Array(12).fill(0),
      9,
    ]);
  }
});

test("marking a colleague as a bot changes no report, so it cannot show what they read", async () => {
  const org = await foyer.organisation(page("p"), page("other"), user("crawler"));
  await org.report(views("p", 3), event("view", "p", "ann"), event("view", "p", "crawler"));
  await org.as("ann").home();
  await org.refresh();
  await org.sync(user("ann", { bot: true }));
  expect(await viewsToday(org)).toBe(5);
  await org.sync(user("crawler", { bot: true }));
  expect(await viewsToday(org)).toBe(4);
});

test("reach counts nested and active members, for groups of five or more", async () => {
  const org = await foyer.organisation([
    page("p"),
    user("left", { active: false }),
    group("four", subjects([...CROWD.slice(0, 4), "left"])),
    group("outer", ["group:four", "user:ann", `user:${CROWD[0]}`]),
  ]);
  await org.report(views("p", 2), event("view", "p", "left"));
  await org.refresh();
  expect(await rowsOf(org, "groups")).toEqual([
    { week: "2026-06-15", id: "outer", name: "Group outer", members: 5, readers: 2, reach: 0.4 },
  ]);
});

test("retention deletes whole old days of that organisation alone, and leaves read history its 120", async () => {
  const [org, other] = [await foyer.organisation(page("p")), await foyer.organisation(page("p"))];
  for (const each of [org, other])
    await each.report(views("p", 1, NOW - 121 * DAY), views("p", 2, NOW - 120 * DAY));
  await org.refresh();
  expect((await org.send("PATCH", "/admin/settings", { retentionDays: 119 })).status).toBe(400);
  await org.patch("/admin/settings", { retentionDays: 120 });
  await applyRetention(foyer.services);
  const oldest = async (each) =>
    (await rowsOf(each, "activity", `from=${dayOf(NOW - 121 * DAY)}`)).slice(0, 2);
  expect(await oldest(org)).toMatchObject([{ views: 0 }, { views: 2 }]);
  expect(await oldest(other)).toMatchObject([{ views: 1 }, { views: 2 }]);
});

describe("an organisation that uses everything", () => {
  const FORMULA = "=HYPERLINK(1) <b>";
  const { tabAs } = useBrowser();
  let org: Org;
  let key: string;
  let unanswered: string;

  beforeAll(async () => {
    foyer.now = NOW;
    org = await foyer.organisation([
      BOSS,
      user("robot", { bot: true }),
      group("ten", subjects(CROWD.slice(0, 10))),
      space("open", ["everyone"], "writer"),
      space("closed", ["group:ten"]),
      page("old", { title: FORMULA, topics: ["pay"], updatedAt: new Date(NOW - 200 * DAY) }),
      page("new"),
      page("unread"),
      page("restricted", { title: "Zanzibar", topics: ["zanzibar"], restrictedTo: ["group:ten"] }),
      page("closed", { title: "Zanzibar", space: "closed" }),
    ]);
    key = await keyOf(foyer, org);
    await org.report(
      views("old", 4, NOW),
      views("new", 3, NOW),
      views("restricted", 3, NOW),
      views("closed", 3, NOW),
    );
    await org.report(event("like", "old", CROWD[0], NOW));
    const ask = (title: string) =>
      org.as("ann").post("/questions", { title, body: "", space: "open", topics: [] });
    foyer.now = NOW - 2 * HOUR;
    const answered = await ask("When is pay day?");
    unanswered = (await ask("Who has the keys?")).id;
    foyer.now = NOW;
    await org.as("bob").post(`/questions/${answered.id}/answers`, { body: "Friday" });
    await org.refresh();

    for (const person of ["ann", "ann", "bob", "robot"]) await org.as(person).home();
    const pages = await pagesAs(foyer, org, "cy");
    await pages.get("/");
    await pages.get("/open?page=new");
    // It suggests the authors of the home page, and is no impression of it.
    await pages.get("/feed/following");
    for (const _ of range(2, "")) await org.as("ann").post("/home/clicks/new");
    for (const [person, q] of [
      ["ann", "Sabbatical "],
      ["bob", "sabbatical"],
      ["cy", "SABBATICAL"],
      ["ann", "xylophone"],
      ["bob", "xylophone"],
      ["bob", "xylophone"],
      ["ann", "keys"],
      ["bob", "keys"],
      ["cy", "keys"],
    ])
      await org.as(person).get(`/search?q=${encodeURIComponent(q)}`);
    await org.refresh();
  });

  test("has reports on stale pages, questions, the home page and searches", async () => {
    const boss = org.as("boss");
    expect(await rowsOf(boss, "stale-pages")).toMatchObject([
      { id: "old", readers: 4, updated: dayOf(NOW - 200 * DAY) },
    ]);
    expect((await rowsOf(boss, "questions")).at(-1)).toEqual({
      day: TODAY,
      questions: 2,
      answered: 1,
      medianHoursToAnswer: 2,
    });
    expect((await rowsOf(boss, "answer-times")).map(({ questions }) => questions)).toEqual([
      0, 1, 0, 0, 0, 1,
    ]);
    expect(await rowsOf(boss, "unanswered-questions")).toMatchObject([
      { id: unanswered, title: "Who has the keys?" },
    ]);
    expect((await rowsOf(boss, "home")).at(-1)).toMatchObject({
      impressions: 4,
      clicks: 2,
      clickThrough: 0.5,
    });
    expect(await rowsOf(boss, "empty-searches")).toEqual([{ words: "sabbatical", people: 3 }]);
  });

  test("gets the same report as CSV, where a formula stays text", async () => {
    const { body } = await org.as("boss").send("GET", "/analytics/top-pages?format=csv");
    expect(parse(body, { columns: true, bom: true })).toMatchObject([
      { id: "new" },
      { id: "old", title: `'${FORMULA}`, readers: "4", likes: "1" },
    ]);
  });

  const manual = readFileSync(new URL("../../docs/analytics.md", import.meta.url), "utf8");

  test("has the views and columns that the manual lists", async () => {
    const listed = manual
      .split("## Views")[1]
      .split("###")[0]
      .match(/^\| `.*/gm);
    const columns = await select(
      "SELECT table, groupArray(name) AS names FROM system.columns WHERE database = currentDatabase() GROUP BY table",
    );
    for (const [, names, described] of listed.map((line) => line.split("|"))) {
      for (const [index, view] of names.match(/\w+/g).entries()) {
        const expected = described.replace(/`(\w+)` or `(\w+)`/, `$${index + 1}`).match(/\w+/g);
        expect(columns.find(({ table }) => table === view).names, view).toEqual(["org", ...expected]);
      }
    }
    expect(listed).toHaveLength(10);
  });

  test("gives an analyst views of its open items alone, on which the cookbook is right", async () => {
    const { warehouse } = foyer.services;
    const { exitCode, stdout, stderr } = await runFoyer(["analyst", org.id, "dana"], {
      FOYER_URL: foyer.url,
      FOYER_ROOT_KEY: ROOT_KEY,
    });
    expect(exitCode, stderr).toBe(0);
    const database = /database: (\w+)/.exec(stderr)[1];
    const statements = stdout
      .split(/;$/m)
      .map((statement) => statement.trim())
      .filter(Boolean);
    // The engine under test has no users, so these two are only parsed.
    for (const statement of statements.splice(-2)) {
      const [{ parsed }] = await warehouse.select(
        "SELECT formatQuerySingleLine({statement:String}) AS parsed",
        { statement },
      );
      expect(parsed).toMatch(
        new RegExp(
          `^(CREATE USER OR REPLACE ${database} .*readonly = 1|GRANT SELECT ON ${database}.\\* TO ${database}$)`,
        ),
      );
    }
    try {
      for (const statement of statements) await warehouse.execute(statement);
      const names = [...stdout.matchAll(/VIEW \S+\.(\w+)/g)].map(([, name]) => name);
      for (const name of names) {
        const rows = await warehouse.select(`SELECT * FROM ${database}.${name}`);
        expect(new Set(rows.map((row) => row.org)), name).toEqual(new Set([key]));
        expect(JSON.stringify(rows), name).not.toMatch(/zanzibar|closed|restricted|crowd-/i);
      }
      expect(
        await warehouse.select(`SELECT 1 FROM ${database}.pages WHERE throwIf(title = 'Zanzibar')`),
      ).toEqual([]);

      const results = [];
      for (const [, query] of manual.matchAll(/```sql\n(.*?)```/gs)) {
        const rows = await select(
          query.replace(new RegExp(`FROM (${names.join("|")})\\b`, "g"), `FROM ${database}.$1`),
        );
        results.push(rows.map(Object.values));
      }
      expect(results).toEqual([
        [
          ["new", "Title of new", 4],
          ["old", FORMULA, 4],
        ],
        [["2026-06-01", 5, 5]],
        [["2026-06-15", "Space open", 8]],
        [[12, 8]],
        [["pay", 0.25]],
        [["unread", "Title of unread"]],
        [["Group ten", 10, 0.4]],
        [[TODAY, 0.5]],
        [
          ["old", FORMULA, expect.any(Number)],
          ["unread", "Title of unread", expect.any(Number)],
        ],
        [["Space open", 0.5, 2]],
      ]);
    } finally {
      await warehouse.execute(`DROP DATABASE IF EXISTS ${database}`);
    }
  });

  test("answers `foyer sql` while the service runs, closed items included", async () => {
    const query = `SELECT title, views, -1 AS n FROM page_daily WHERE org = (SELECT org FROM organisations WHERE id = '${org.id}') AND page IN ('old', 'closed') ORDER BY page;`;
    const { stdout, stderr } = await runFoyer(["sql", query, "--format", "csv"], {
      ...foyer.variables,
      PORT: new URL(foyer.url).port,
    });
    expect(stdout.split("\r\n"), stderr).toEqual(["title,views,n", "Zanzibar,3,-1", `'${FORMULA},4,-1`]);
  });

  test.skipIf(!CHROMIUM)(
    "has an analytics page whose charts break no policy, and an experiment can be run from it",
    async () => {
      const tab = await tabAs(foyer, org, "boss", "/admin/analytics");
      const complaints = [];
      tab.on("console", (message) => complaints.push(message.text()));
      for (const [name, text] of [
        ["Rising and stale", FORMULA],
        ["Questions", "Who has the keys?"],
        ["Home and search", "sabbatical"],
        ["Groups", "40%"],
        ["Reading", FORMULA],
      ]) {
        await tab.getByLabel("Reports").getByRole("link", { name }).click();
        await tab.locator(".tabs [aria-current]", { hasText: name }).waitFor();
        expect(await tab.locator("main").innerText()).toContain(text);
        if (name === "Questions" || name === "Reading") expect(await seriousViolations(tab)).toEqual([]);
      }
      expect(await tab.locator(".chart svg:visible circle").count()).toBe(60);
      const [download] = await Promise.all([
        tab.waitForEvent("download"),
        tab.getByLabel("Top pages as CSV").click(),
      ]);
      expect(readFileSync(await download.path(), "utf8")).toContain("Title of new");

      await tab.getByRole("link", { name: "Experiments" }).click();
      await tab.getByLabel("Name", { exact: true }).fill("Younger");
      await tab.getByLabel("Age penalty").fill("1");
      await tab.getByRole("button", { name: "Start" }).click();
      await tab.getByRole("button", { name: "End the experiment" }).click();
      await tab.getByRole("button", { name: "Start" }).waitFor();
      expect(await seriousViolations(tab)).toEqual([]);
      expect((await org.get("/admin/experiments")).items).toEqual([
        expect.objectContaining({ name: "Younger", formula: { agePenalty: 1 }, endedAt: expect.any(String) }),
      ]);
      expect(complaints.filter((text) => /Content.Security.Policy/i.test(text))).toEqual([]);
    },
  );
});

test("the operator's SQL can change nothing and touches no file", async () => {
  const file = `${foyer.variables.FOYER_DATA_DIR}/probe.txt`;
  for (const query of [
    "CREATE TABLE probe (a UInt8) ENGINE = Memory",
    "SELECT 1; SELECT 2",
    "SELECT 1 FORMAT Native",
    "SELECT 1) UNION ALL (SELECT 2",
    "SELECT 1 SETTINGS readonly = 0",
    `SELECT 1 INTO OUTFILE '${file}'`,
    `SELECT file('${file}', 'none')`,
    "SELECT nothing FROM pages",
  ])
    expect((await operator().send("POST", "/sql", { query })).status, query).toBe(400);
  expect(await select("SELECT getSetting('readonly') AS mode, 'a \\' file' AS text -- note")).toEqual([
    { mode: 1, text: "a ' file" },
  ]);
  expect(await select("DESCRIBE organisations")).toHaveLength(3);
});

test("while the warehouse is away usage is held up to a bound, the rest is counted as dropped, and a retry counts once", async () => {
  const org = await foyer.organisation(page("p"));
  const { services } = foyer;
  let isAway = true;
  // The rows arrive and the answer is lost, which is the worst case for a retry.
  const insert = (...args) =>
    services.warehouse.insert(...args).then(() => isAway && Promise.reject(new Error("away")));
  const usage = createUsage({ ...services, warehouse: { ...services.warehouse, insert } }, 3);
  const entered = await services.permissions.enter(await keyOf(foyer, org));
  const home = usage.observe(async () => ({ choices: [{ candidate }] }));
  const candidate = { ref: "page:p", timesShown: 0 };
  for (const id of ["ann", "ann", "bob", "cy", "cy"])
    await home({ ...entered, viewer: { person: { id } } }, {});
  await expect(usage.flush()).rejects.toThrow("away");
  isAway = false;
  await home({ ...entered, viewer: { person: { id: "cy" } } }, {});
  await usage.flush();
  await home({ ...entered, viewer: { person: { id: "cy" } } }, {});
  await usage.stop();
  expect(usage.dropped).toBe(3);
  expect((await rowsOf(org, "home")).at(-1)).toMatchObject({ impressions: 4, shown: 4 });
});

test("an experiment finds a planted winner, and none between identical variants", async () => {
  // Everyone would open the new page if it came first. Only the personal order puts it there.
  const people = range(120, "person-");
  const org = await foyer.organisation(
    people.map((id) => user(id)),
    ["seen", "also-seen", "popular"].map((id) => page(id, { createdAt: new Date(NOW - 30 * DAY) })),
  );
  await org.report(
    views("popular", 3, NOW - DAY),
    people.flatMap((id) => ["seen", "also-seen"].map((read) => event("view", read, id, NOW - 2 * DAY))),
  );
  await org.sync(page("fresh", { createdAt: new Date(NOW - 1000) }));
  await org.refresh();

  async function run(formula: object) {
    const { id } = await org.post("/admin/experiments", { name: "Test", formula });
    expect((await org.send("POST", "/admin/experiments", { name: "Second", formula })).status).toBe(409);
    await Promise.all(
      people.map(async (person) => {
        const [first] = await org.as(person).home();
        if (first === "fresh") await org.as(person).post("/home/clicks/fresh");
      }),
    );
    await org.post(`/admin/experiments/${id}/end`);
    await org.as(people[0]).home();
    await org.refresh();
    const results = await org.get(`/admin/experiments/${id}`);
    expect(results.variants[0].impressions + results.variants[1].impressions).toBe(people.length);
    return results;
  }
  expect(await run({ personalOrder: false })).toMatchObject({
    winner: "control",
    variants: [{ clickThrough: 1 }, { clickThrough: 0 }],
  });
  expect(await run({})).toMatchObject({ winner: null, difference: { value: 0 } });
  expect(
    (await org.send("POST", "/admin/experiments", { name: "Test", formula: { likeWeight: 9 } })).status,
  ).toBe(400);
});
