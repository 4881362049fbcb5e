import { beforeAll, describe, expect, test } from "vitest";
import { applyRetention } from "../../src/analytics/retention.ts";
import { DAY, HOUR } from "../../src/platform/clock.ts";
import { client, newOrganisation, type Org } from "../support/client.ts";
import { NOW, useFoyer } from "../support/foyer.ts";
import { keyOf } from "../support/inside.ts";
import { pagesAs } from "../support/pages.ts";
import { CROWD, event, group, page, range, space, user, views } from "../support/records.ts";
import { countable, dayOf, expectedReports, rowsOf, topIds } from "./support.ts";

const foyer = useFoyer();
const TODAY = dayOf(NOW);
const BOSS = user("boss", { admin: true });
const subjects = (people: string[]) => people.map((person) => `user:${person}`);
const viewsToday = async (caller, query = "") => (await rowsOf(caller, "activity", query)).at(-1).views;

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

  test("leaves out a page whose own restriction admits them, below one that does not", async () => {
    for (const [parent, expected] of [
      [["group:team"], ["plain"]],
      [
        ["group:team", "user:boss"],
        ["child", "plain"],
      ],
    ]) {
      await org.sync(
        page("for-team", { restrictedTo: ["everyone"], status: "archived" }),
        page("child", { restrictedTo: ["everyone"] }),
        page("parent", { restrictedTo: parent }),
      );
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

test("the page says what it leaves out in a company of four, until a fifth has been there for the period", async () => {
  const org = await newOrganisation(foyer.url);
  await org.sync(
    BOSS,
    CROWD.slice(0, 3).map((id) => user(id)),
    space("open"),
    page("p"),
    page("q"),
  );
  await org.sync(page("closed", { restrictedTo: subjects([CROWD[0]]) }));
  const boss = await pagesAs(foyer, org, "boss");
  const shown = async (query = "") => (await boss.get(`/admin/analytics?${query}`)).text;
  expect(await shown()).toContain("Reading of 2 items is left out");
  await org.sync(user("fifth"));
  expect(await shown()).toContain("Reading of 2 items is left out");
  expect(await shown(`from=${dayOf(NOW + DAY)}&to=${dayOf(NOW + DAY)}`)).not.toContain("is left out");
});

test("an empty team list says what it takes for a page to appear", async () => {
  const org = await foyer.organisation(page("p"), group("team", subjects([...CROWD.slice(0, 5), "ann"])));
  await org.report(views("p", 2, NOW));
  await org.refresh();
  const ann = await pagesAs(foyer, org, "ann");
  expect((await ann.get("/?group=team")).text).toContain("once three teammates have read it");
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
