import { afterEach, describe, expect, test, vi } from "vitest";
import { updateCopies } from "../../src/analytics/copies/copies.ts";
import { DAY, HOUR } from "../../src/platform/clock.ts";
import { unavailable } from "../../src/platform/problem.ts";
import { client, type Org } from "../support/client.ts";
import { ROOT_KEY } from "../support/environment.ts";
import { NOW, useFoyer } from "../support/foyer.ts";
import { keyOf } from "../support/inside.ts";
import { CROWD, event, group, page, space, user, views } from "../support/records.ts";
import { rowsOf } from "./support.ts";

// The boss wants to know what Ann read, and compares reports from before and after a change.

const foyer = useFoyer({ FOYER_LOG_LEVEL: "silent" });
const BOSS = user("boss", { admin: true });

afterEach(() => vi.restoreAllMocks());

/** What the worker does by itself twice a minute, with no report asked for. */
async function workerRound(org: Org) {
  await org.refresh();
  await updateCopies(foyer.services, [await keyOf(foyer, org)]);
}

async function reportsOf(org: Org) {
  const seen = {};
  for (const name of ["activity", "top-pages", "rising-pages", "home", "empty-searches"])
    seen[name] = await rowsOf(org.as("boss"), name);
  return seen;
}

/** Of the last days, oldest first. */
const viewsOf = async (org: Org, days: number) =>
  (await rowsOf(org.as("boss"), "activity")).slice(-days).map((row) => row.views);

/** Ann is the third reader of `p`, on several days, and the third to search in vain. */
async function withAnnReading() {
  const org = await foyer.organisation(BOSS, page("p"), page("q"), page("unread"));
  await org.report(
    views("p", 2, NOW),
    [NOW, NOW - 1000, NOW - HOUR, NOW - DAY, NOW - 9 * DAY].map((at) => event("view", "p", "ann", at)),
    ["view", "like", "comment"].map((type) => event(type, "q", "ann", NOW)),
  );
  await org.refresh();
  return org;
}

describe("erasing a colleague", () => {
  test("changes no report and no view of pages, then or after a replay", async () => {
    const org = await withAnnReading();
    await org.as("ann").home();
    await org.as("ann").post("/home/clicks/unread");
    for (const person of ["ann", "bob", "cy"]) await org.as(person).get("/search?q=sabbatical");
    await org.as("ann").get("/search?q=xylophone");
    await org.refresh();
    const operator = client(foyer.url, ROOT_KEY);
    const key = await keyOf(foyer, org);
    async function everything() {
      const seen = await reportsOf(org);
      for (const view of ["page_hourly", "space_daily", "home_page_daily"])
        seen[view] = await operator.post("/sql", {
          query: `SELECT * FROM ${view} WHERE org = '${key}' ORDER BY ALL`,
        });
      return seen;
    }
    const before = await everything();
    expect(before).toMatchObject({
      "top-pages": [{ id: "p", readers: 3, views: 7 }],
      "empty-searches": [{ words: "sabbatical", people: 3 }],
    });

    await org.delete("/users/ann");
    await org.refresh();
    await operator.post("/stream/replay");
    expect(await everything()).toEqual(before);

    const kept = await foyer.services.warehouse.select(
      `SELECT type, uniqExact(alias) AS aliases, groupUniqArray(item) AS items FROM erased_counts
       WHERE org = {key:String} AND type IN ('view', 'search') GROUP BY type ORDER BY type`,
      { key },
    );
    expect(kept).toMatchObject([
      { type: "view", aliases: 3 },
      { type: "search", items: ["sabbatical"] },
    ]);
  });

  test("shows nothing to a report that is asked for half-way, and a retry counts once", async () => {
    const org = await withAnnReading();
    const before = await rowsOf(org.as("boss"), "activity");
    const { warehouse } = foyer.services;
    const { execute } = warehouse;
    const failures = [];
    const outage = vi.spyOn(warehouse, "execute").mockImplementation(async (query, parameters) => {
      if (!query.startsWith("ALTER")) return execute(query, parameters);
      failures.push(query);
      throw unavailable("warehouse");
    });
    await org.delete("/users/ann");
    await expect.poll(() => failures.length, { timeout: 15_000 }).toBeGreaterThan(0);
    const halfWay = rowsOf(org.as("boss"), "activity");
    await org.send("POST", "/admin/refresh");
    outage.mockRestore();
    await org.refresh();
    expect(await halfWay).toEqual(before);
  });
});

test("a bot flag holds from tomorrow, and taking it off or erasing brings nothing back", async () => {
  const org = await withAnnReading();
  const before = await reportsOf(org);
  await org.sync(user("ann", { bot: true }));
  expect(await reportsOf(org)).toEqual(before);

  foyer.now += DAY;
  await org.report(event("view", "p", "ann", foyer.now));
  await org.refresh();
  expect(await viewsOf(org, 2)).toEqual([6, 0]);
  await org.sync(user("ann", { bot: false }));
  expect(await viewsOf(org, 2)).toEqual([6, 0]);

  foyer.now += DAY;
  await org.report(event("view", "p", "ann", foyer.now));
  await org.refresh();
  expect(await viewsOf(org, 3)).toEqual([6, 0, 1]);
  await org.delete("/users/ann");
  await org.refresh();
  expect(await viewsOf(org, 3)).toEqual([6, 0, 1]);
});

describe("what only a colleague could open", () => {
  const ANN = ["user:ann"];

  test.for([
    ["lifting the restriction", [page("p", { restrictedTo: ANN })], page("p", { restrictedTo: null })],
    ["opening the space", [space("own", ANN), page("p", { space: "own" })], space("own")],
    [
      "moving the page",
      [page("top", { restrictedTo: ANN }), page("p", { parent: "top" })],
      page("p", { parent: null }),
    ],
    [
      "filling the group",
      [group("few", ANN), page("p", { restrictedTo: ["group:few"] })],
      group(
        "few",
        ["ann", "boss", ...CROWD].map((id) => `user:${id}`),
      ),
    ],
  ])("stays out after %s, and counts from the next day", async ([, secluded, opening]) => {
    const org = await foyer.organisation(BOSS, secluded);
    await org.report([NOW - DAY, NOW].map((at) => event("view", "p", "ann", at)));
    await workerRound(org);
    await org.sync(opening);
    expect(await viewsOf(org, 2)).toEqual([0, 0]);
    foyer.now += DAY;
    await org.report(views("p", 3, foyer.now));
    await workerRound(org);
    expect(await viewsOf(org, 3)).toEqual([0, 0, 3]);
    expect(await rowsOf(org.as("boss"), "top-pages")).toMatchObject([{ readers: 3, views: 3 }]);
  });

  test("stays out once two large groups, of the page and of its parent, share only them and the boss", async () => {
    const members = (ids: string[]) => ["boss", ...ids].map((id) => `user:${id}`);
    const others = CROWD.map((id) => `other-${id}`);
    const org = await foyer.organisation(
      BOSS,
      others.map((id) => user(id)),
      ["upper", "lower"].map((id) => group(id, members(["ann", ...CROWD]))),
      page("top", { restrictedTo: ["group:upper"] }),
      page("p", { parent: "top", restrictedTo: ["group:lower"] }),
    );
    await org.report(event("view", "p", "ann", NOW - DAY));
    await workerRound(org);
    await org.sync(group("lower", members(["ann", ...others])));
    await org.report(event("view", "p", "ann", NOW));
    await workerRound(org);
    await org.sync(group("lower", members(["ann", ...CROWD])));
    expect(await viewsOf(org, 2)).toEqual([1, 0]);
  });

  test("loses only those days if it was open before, and erasing the colleague does not bring them back", async () => {
    const org = await foyer.organisation(BOSS, page("p"));
    await org.report(views("p", 2, NOW - DAY));
    await workerRound(org);
    await org.sync(page("p", { restrictedTo: ANN }));
    await org.report(event("view", "p", "ann", NOW));
    await workerRound(org);
    await org.delete("/users/ann");
    await org.sync(page("p", { restrictedTo: null }));
    await workerRound(org);
    expect(await viewsOf(org, 2)).toEqual([2, 0]);
  });

  test("keeps its history if its readers' group was only late", async () => {
    const org = await foyer.organisation(
      BOSS,
      space("open", ["user:boss", "group:late"]),
      page("p"),
      page("q"),
    );
    await org.report(views("p", 5, NOW - 2 * DAY));
    await workerRound(org);
    await org.sync(
      group(
        "late",
        CROWD.map((id) => `user:${id}`),
      ),
    );
    await workerRound(org);
    await org.report(views("q", 1, NOW - DAY));
    await workerRound(org);
    expect(await viewsOf(org, 3)).toEqual([5, 1, 0]);
  });
});
