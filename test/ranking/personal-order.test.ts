import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { WEEK } from "../../src/aggregate/scores.ts";
import { commonDirection } from "../../src/aggregate/tastes/directions.ts";
import { DIMENSIONS, tasteKey, UNIT } from "../../src/aggregate/tastes/format.ts";
import { learnActive } from "../../src/aggregate/tastes/learner.ts";
import { alikeness, pagePairs, personPairs } from "../../src/home/alikeness.ts";
import { DAY, HOUR, MINUTE } from "../../src/platform/clock.ts";
import { idsOf, type Org } from "../support/client.ts";
import { NOW, useFoyer } from "../support/foyer.ts";
import { keyOf } from "../support/inside.ts";
import { pagesAs } from "../support/pages.ts";
import { CROWD, event, group, page, range, space, user, views } from "../support/records.ts";

const foyer = useFoyer();

const ago = (time: number) => ({ createdAt: new Date(NOW - time).toISOString() });
const old = (id: string, more = {}) => page(id, { ...ago(400 * DAY), ...more });
const readBy = (people: string[], pages: string[], at?: number) =>
  people.flatMap((person) => pages.map((id) => event("view", id, person, at)));
const LAST_MONTH = NOW - 20 * DAY;

async function itemsOf(org: Org, person: string, query = "") {
  return (await org.as(person).get(`/home?${query}`)).items;
}

async function trendingFor(org: Org, person: string, query = "") {
  const items = await itemsOf(org, person, query);
  return idsOf({ items: items.filter(({ source }: { source: string }) => source === "trending") });
}

const [ENGINEERS, SELLERS] = [CROWD.slice(0, 10), CROWD.slice(10, 20)];

/** Ann reads what engineers read, and Bob what sellers read. Sellers' news has one more reader today. */
async function twoCamps() {
  const [code, deals] = [range(6, "code-"), range(6, "deal-")];
  const org = await foyer.organisation([...code, ...deals, "release", "prices"].map((id) => old(id)));
  await org.report(
    readBy(["ann", ...ENGINEERS], code, LAST_MONTH),
    readBy(["bob", ...SELLERS], deals, LAST_MONTH),
    readBy(ENGINEERS.slice(0, 4), ["release"]),
    readBy(SELLERS.slice(0, 5), ["prices"]),
  );
  await org.refresh();
  return org;
}

describe("the personal order", () => {
  test("raises what people who read alike are reading, and leaves the shared list alone", async () => {
    const org = await twoCamps();
    expect(await trendingFor(org, "ann")).toEqual(["release", "prices"]);
    expect(await trendingFor(org, "bob")).toEqual(["prices", "release"]);
    expect(await trendingFor(org, "cy")).toEqual(["prices", "release"]);
    expect(await org.trending()).toEqual([
      { id: "prices", score: 5 },
      { id: "release", score: 4 },
    ]);

    const items = await itemsOf(org, "ann");
    expect(items[0].why).toEqual({
      viewers: 4,
      likes: 0,
      comments: 0,
      reason: "alike",
      text: "Read by people who read what you read · 4 readers this week",
    });
    expect((await itemsOf(org, "bob"))[1].why.text).toBe("4 readers this week");
    expect(JSON.stringify(items)).not.toContain("crowd");
  });

  test("does not give two readers as a reason", async () => {
    const org = await twoCamps();
    await org.sync(old("niche"));
    await org.report(readBy(ENGINEERS.slice(0, 2), ["niche"]));
    await org.refresh();
    const niche = (await itemsOf(org, "ann")).find(({ id }: { id: string }) => id === "niche");
    expect(niche.why.text).toBe("2 readers this week");
  });

  test("follows the settings, and is off from the next request", async () => {
    const org = await twoCamps();
    for (const [ranking, first] of [
      [{ alikeBoost: 1 }, "prices"],
      [{ alikeBoost: 20 }, "release"],
      [{ personalOrder: false }, "prices"],
    ] as const) {
      await org.patch("/admin/settings", { ranking });
      expect((await org.as("ann").home())[0]).toBe(first);
    }
  });

  test.each([
    ["author", { author: "cy" }],
    ["space", { space: "ops" }],
  ])("raises a favourite %s", async (reason, trait) => {
    const [own, others] = [range(3, "own-"), range(5, "other-")];
    const org = await foyer.organisation(
      space("ops"),
      [...own, "kindred"].map((id) => old(id, trait)),
      [...others, "usual"].map((id) => old(id)),
    );
    await org.patch("/admin/settings", { ranking: { alikeBoost: 1 } });
    await org.report(readBy(["ann"], own, LAST_MONTH), readBy(["bob"], others, LAST_MONTH));
    await org.report(views("kindred", 5), views("usual", 6));
    await org.refresh();
    expect(await trendingFor(org, "bob")).toEqual(["usual", "kindred"]);
    expect((await itemsOf(org, "ann"))[0]).toMatchObject({ id: "kindred", why: { reason } });
  });

  test("lets a page join as it is written, telling nothing of its one reader; imports and bots do not", async () => {
    const org = await twoCamps();
    await org.sync(
      user("robot", { bot: true }),
      page("fresh", ago(MINUTE)),
      page("generated", { ...ago(2 * MINUTE), author: "robot" }),
      range(3, "imported-").map((id) => page(id)),
    );
    await org.report(event("view", "fresh", "cy"));
    await org.refresh();
    expect(
      (await itemsOf(org, "ann")).filter(({ source }: { source: string }) => source === "new"),
    ).toMatchObject([{ id: "fresh", why: { viewers: 0, reason: "since-last-visit" } }]);
    expect(idsOf({ items: await org.trending() })).not.toContain("fresh");
  });

  test("a two-year-old runbook with 50 readers today is above a new page with 5, for a person with no history", async () => {
    const org = await foyer.organisation(page("runbook", ago(730 * DAY)), page("news", ago(MINUTE)));
    await org.report(views("runbook", 50, NOW - 9 * HOUR), views("news", 5));
    await org.refresh();
    expect(await org.as("ann").home()).toEqual(["runbook", "news"]);
  });

  test("keeps every filter, with no new ranking", async () => {
    const org = await twoCamps();
    const ann = org.as("ann");
    const ids = ["locked", "read", "hidden", "own", "excluded", "deleted"];
    await org.sync(
      space("noise"),
      ids.map((id, n) => page(id, ago((n + 1) * MINUTE))),
    );
    await org.report(readBy(ENGINEERS, ids.slice(1)));
    await org.refresh();
    expect(await ann.home()).toEqual(expect.arrayContaining(ids));

    await org.sync(
      page("locked", { restrictedTo: [] }),
      page("own", { author: "ann" }),
      page("excluded", { space: "noise" }),
    );
    await org.patch("/admin/settings", { ranking: { excludedSpaces: ["noise"] } });
    await org.delete("/pages/deleted");
    await ann.post("/pages/read/view");
    await ann.put("/pages/hidden/hide");
    expect((await ann.home()).filter((id) => ids.includes(id))).toEqual([]);
  });

  test("is one order whatever the limit, and pages on into the shared list", async () => {
    const org = await twoCamps();
    const ids = range(55, "busy-");
    await org.sync(ids.map((id, n) => page(id, ago((n + 1) * HOUR))));
    await org.report(ids.flatMap((id, n) => readBy(CROWD.slice(n % 20, (n % 20) + 2 + (n % 7)), [id])));
    await org.refresh();
    const paged: string[] = [];
    for (let cursor = ""; cursor !== null;) {
      const answer = await org.as("ann").get(`/home?limit=9&cursor=${cursor}`);
      paged.push(...idsOf(answer));
      cursor = answer.next;
    }
    expect(paged).toEqual(await org.as("ann").home("limit=100"));
    expect(paged.toSorted()).toEqual([...ids, ...range(6, "deal-"), "prices", "release"].sort());
  });

  test("falls back on the shared order when the cache is emptied, until the worker has learnt again", async () => {
    const org = await twoCamps();
    const key = await keyOf(foyer, org);
    await foyer.services.cache.clear();
    await foyer.services.ranker.rank(key, WEEK);
    expect(await trendingFor(org, "ann")).toEqual(["prices", "release"]);
    await learnActive(foyer.services, new Set([key]), new AbortController().signal);
    expect(await trendingFor(org, "ann")).toEqual(["release", "prices"]);
    expect(await foyer.services.tastes.learnIfDue(key)).toBe(false);
  });

  test("a taste lapses 90 days after the person's last read", async () => {
    const org = await twoCamps();
    foyer.now = LAST_MONTH + 91 * DAY;
    await org.report(views("prices", 5, foyer.now - 3 * HOUR), views("release", 2));
    await org.refresh();
    expect(await trendingFor(org, "ann")).toEqual(["prices", "release"]);
  });

  test("a taste is erased with its person", async () => {
    const org = await twoCamps();
    const keys = [tasteKey(await keyOf(foyer, org), "ann")];
    expect((await foyer.services.cache.get(keys))[0]?.length).toBeLessThan(120);
    await org.delete("/users/ann");
    await org.refresh();
    expect(await foyer.services.cache.get(keys)).toEqual([null]);
  });
});

test("alikeness is the dot product of two directions", async () => {
  const bytes = fc.int8Array({ minLength: DIMENSIONS, maxLength: DIMENSIONS });
  const direction = bytes.map((each) => commonDirection([each, each]));
  const property = fc.property(direction, direction, (person, other) => {
    const pages = [other, person, person.map((value) => -value)];
    for (const [index, page] of pages.entries()) {
      const product = [...person].reduce((sum, value, i) => sum + value * (page[i] as number), 0);
      expect(alikeness(personPairs(person), pagePairs(pages), index)).toBeCloseTo(product / UNIT ** 2, 9);
    }
  });
  await fc.assert(property, { seed: 1 });
});

describe("trending in my team", () => {
  const members = (people: string[]) => people.map((id) => `user:${id}`);
  const MATES = CROWD.slice(0, 4);

  /** Ann and four colleagues, two of them through an inner group. */
  async function withTeam() {
    const org = await foyer.organisation(
      group("team", [...members(["ann", ...MATES.slice(0, 2)]), "group:inner"]),
      group("inner", members(MATES.slice(1))),
      ["three", "older", "two", "outside"].map((id) => old(id)),
      old("secret", { restrictedTo: members(MATES) }),
    );
    await org.report(
      readBy(MATES.slice(1), ["three", "secret"]),
      readBy(MATES, ["older"], NOW - 6 * HOUR),
      readBy(MATES.slice(0, 2), ["two"]),
      event("like", "two", MATES[2] as string),
      readBy(CROWD.slice(10, 30), ["two", "outside", "older"]),
    );
    await org.refresh();
    return org;
  }

  test("scores the members' reading alone, and shows only pages with three readers there", async () => {
    const org = await withTeam();
    expect(await org.as("ann").home("group=team")).toEqual(["three", "older"]);
    await org.as("ann").post("/pages/three/view");
    expect(await org.as("ann").home("group=team")).toEqual(["older"]);
    expect(await org.as("ann").home("group=team&topic=none")).toEqual([]);

    await org.report(readBy(MATES, ["two"]));
    await org.refresh();
    expect(await org.as("ann").home("group=team")).toEqual(["two", "older"]);
  });

  test("never tells that every colleague read a page", async () => {
    const [, older] = await itemsOf(await withTeam(), "ann", "group=team");
    expect(older).toMatchObject({
      source: "team",
      why: { viewers: 3, text: "In your team: at least 3 readers this week" },
    });
  });

  test("stops counting someone who has left", async () => {
    const org = await withTeam();
    await org.sync(group("inner", members(["bob", ...MATES.slice(1, 3)])));
    await org.refresh();
    expect(await org.as("ann").home("group=team")).toEqual(["older"]);
  });

  test("is the same 404 for an outsider, a missing group, and one with under five active people", async () => {
    const org = await withTeam();
    const ask = (person: string, id: string) => org.as(person).send("GET", `/home?group=${id}`);
    const missing = await ask("ann", "nothing");
    expect(missing.status).toBe(404);
    expect((await ask("bob", "team")).body).toEqual(missing.body);
    expect((await ask("crowd-1", "inner")).body).toEqual(missing.body);
    expect(await org.as("crowd-1").get("/home/teams")).toEqual({
      items: [{ id: "team", name: "Group team" }],
    });

    for (const change of [{ active: false }, { active: true, bot: true }]) {
      await org.sync(user("crowd-3", change));
      expect((await ask("ann", "team")).body).toEqual(missing.body);
      expect(await org.as("ann").get("/home/teams")).toEqual({ items: [] });
    }
  });

  test("is a choice on the HTML home page of members only", async () => {
    const org = await withTeam();
    const [ann, bob] = [await pagesAs(foyer, org, "ann"), await pagesAs(foyer, org, "bob")];
    expect((await ann.get("/")).text).toContain("?group=team");
    expect((await bob.get("/")).text).not.toContain("Group team");
    const { text } = await ann.get("/?group=team");
    expect(text).toContain("Trending in Group team");
    expect(text).toContain("Title of three");
    expect(text).not.toContain("Title of outside");
  });
});
