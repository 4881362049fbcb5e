import { describe, expect, test, vi } from "vitest";
import { DAY, MINUTE } from "../../src/platform/clock.ts";
import { idsOf, type Org } from "../support/client.ts";
import { NOW, useFoyer } from "../support/foyer.ts";
import { CROWD, event, page, range, space, user, views } from "../support/records.ts";

const foyer = useFoyer();

/** An organisation in which the pages trend equally. */
async function trending(ids: string[], ...more: object[]) {
  const org = await foyer.organisation(
    ids.map((id) => page(id)),
    more,
  );
  await org.report(ids.flatMap((id) => views(id, 3, NOW)));
  await org.refresh();
  return org;
}

async function sourcesOf(org: Org, query = "") {
  const { items } = await org.as("ann").get(`/home?${query}`);
  return items.map(({ id, source }: { id: string; source: string }) => `${source}: ${id}`);
}

describe("what a home page holds", () => {
  test("an item says what it is and why it is there, and follows renames at once", async () => {
    const org = await trending(["p"]);
    expect(await org.as("ann").get("/home")).toMatchObject({
      items: [
        {
          id: "p",
          title: "Title of p",
          url: "https://wiki.example.com/p",
          space: { id: "open", name: "Space open" },
          author: { id: "author", name: "Name of author" },
          source: "trending",
          why: { viewers: 3, likes: 0, comments: 0, text: "3 readers this week" },
        },
      ],
      next: null,
      rankedAt: new Date(NOW).toISOString(),
      degraded: [],
    });
    const first = async () => (await org.as("ann").get("/home")).items[0];
    await org.sync(page("p", { title: "New title" }));
    expect((await first()).title).toBe("New title");
    await org.sync(user("author", { name: "New name" }), { ...space("open"), name: "New space" });
    expect(await first()).toMatchObject({ author: { name: "New name" }, space: { name: "New space" } });
    await org.delete("/users/author");
    expect((await first()).author.name).toBe("Unknown author");
  });

  test("never what the person wrote, hid or read, and only for that person", async () => {
    const org = await trending(["hidden", "own", "read", "rest"], page("own", { author: "ann" }));
    const ann = org.as("ann");
    expect((await ann.home()).sort()).toEqual(["hidden", "read", "rest"]);
    await ann.put("/pages/hidden/hide");
    expect((await ann.home()).sort()).toEqual(["read", "rest"]);
    await ann.post("/pages/read/view");
    expect((await ann.home()).sort()).toEqual(["rest"]);
    expect(await org.as("bob").home()).toHaveLength(4);
    await ann.delete("/pages/hidden/hide");
    expect((await ann.home()).sort()).toEqual(["hidden", "rest"]);
  });

  test("a page that moves leaves its old space's and topic's list at once", async () => {
    const org = await trending(["p"], space("other"), page("p", { topics: ["old"] }));
    const lists = () =>
      Promise.all(["space=open", "topic=old", "space=other", "topic=new"].map(org.as("ann").home));
    expect(await lists()).toEqual([["p"], ["p"], [], []]);
    await org.sync(page("p", { space: "other", topics: ["new"] }));
    expect(await lists()).toEqual([[], [], ["p"], ["p"]]);
  });
});

describe("it is never short", () => {
  test("for a team with 30 pages and no activity", async () => {
    const ids = range(30, "p");
    const org = await foyer.organisation(
      ids.map((id, age) => page(id, { updatedAt: new Date(NOW - age * DAY).toISOString() })),
    );
    expect((await org.as("ann").home()).sort()).toEqual(ids.slice(0, 20).sort());
  });

  test("for one who read all of the top 500, and one who sees a single quiet space", async () => {
    const [top, quiet] = [range(500, "top-"), range(25, "quiet-")];
    const org = await trending(
      top,
      user("guest", { guest: true }),
      space("quiet", ["everyone", "user:guest"]),
      ...quiet.map((id) => page(id, { space: "quiet" })),
    );
    await org.report(top.map((id) => event("view", id, "ann", NOW)));
    await org.refresh();
    for (const person of ["ann", "guest"]) {
      const ids = await org.as(person).home();
      expect(ids).toHaveLength(20);
      expect(quiet).toEqual(expect.arrayContaining(ids));
    }
  });

  test("when the few pages a person may open lie behind thousands in many spaces", async () => {
    const spaces = range(25, "s");
    const org = await foyer.organisation(
      spaces.map((id) => space(id)),
      range(2600, "z").map((id, n) => page(id, { space: spaces[n % 25], restrictedTo: [] })),
      range(20, "a").map((id, n) => page(id, { space: spaces[n] })),
    );
    expect((await org.as("ann").home()).sort()).toEqual(range(20, "a").sort());
  });

  test("each source follows the one before, and keeps to the space, the topic and the excluded spaces", async () => {
    const crowding = range(500, "secret-");
    const twins = (id: string, more = {}) => [
      page(id, { space: "team", topics: ["sql"], ...more }),
      page(`excluded ${id}`, { ...more, space: "excluded", topics: ["sql"] }),
    ];
    const org = await foyer.organisation(
      [space("team"), space("followed"), space("excluded"), space("secret", [])],
      crowding.map((id) => page(id, { space: "secret" })),
      ["hot", "warm", "last month", "new"].flatMap((id) => twins(id)),
      twins("watched", { space: "followed", topics: [], updatedAt: new Date(NOW - DAY).toISOString() }),
    );
    await org.report(
      crowding.flatMap((id) => views(id, 3, NOW)),
      ["", "excluded "].flatMap((prefix) => [
        ...views(`${prefix}hot`, 4, NOW),
        ...views(`${prefix}warm`, 2, NOW),
        ...views(`${prefix}last month`, 60, NOW - 30 * DAY),
      ]),
    );
    for (const id of ["followed", "excluded"]) await org.as("ann").put(`/spaces/${id}/follow`);
    await org.patch("/admin/settings", { ranking: { excludedSpaces: ["excluded"] } });
    await org.refresh();

    expect(await sourcesOf(org)).toEqual([
      "trending: hot",
      "space: warm",
      "popular: last month",
      "followed: watched",
      "recent: new",
    ]);
    for (const query of ["space=team", "topic=sql", "space=team&topic=sql"]) {
      expect(await sourcesOf(org, query)).toEqual([
        "trending: hot",
        "trending: warm",
        "popular: last month",
        "recent: new",
      ]);
    }
    expect(await sourcesOf(org, "space=followed")).toEqual(["followed: watched"]);
    expect(await sourcesOf(org, "space=followed&topic=sql")).toEqual([]);
    await org.as("ann").delete("/spaces/followed/follow");
    await org.patch("/admin/settings", { ranking: { excludedSpaces: ["excluded", "team"] } });
    expect(await sourcesOf(org)).toEqual(["recent: watched"]);
  });
});

describe("paging", () => {
  test("repeats nothing and shows nothing read, across a new ranking and an emptied cache", async () => {
    const ids = range(60, "p");
    const org = await trending(ids);
    const ann = org.as("ann");
    const first = await ann.get("/home");
    const unseen = ids.filter((id) => !idsOf(first).includes(id));
    const read = [...idsOf(first).slice(0, 5), ...unseen.splice(0, 5)];
    for (const id of read) await ann.post(`/pages/${id}/view`);
    await org.report(unseen.slice(-15).flatMap((id) => views(id, 10, NOW)));
    await org.refresh();

    const second = await ann.get(`/home?cursor=${first.next}`);
    await foyer.services.cache.clear();
    const third = await ann.get(`/home?cursor=${second.next}`);
    expect(second.items).toHaveLength(20);
    expect([...idsOf(second), ...idsOf(third)].sort()).toEqual(unseen.sort());
    expect(third.next).toBeNull();
  });

  test("goes on across sources, and ends at 500 items", async () => {
    const org = await trending(range(250, "hot-"), ...range(350, "cold-").map((id) => page(id)));
    const ids = idsOf({ items: await org.as("ann").all("/home") });
    expect(ids).toHaveLength(500);
    expect(new Set(ids).size).toBe(500);
  });
});

describe("read history", () => {
  const settledHome = (org: Org, person: string) =>
    vi.waitFor(async () => {
      const home = await org.as(person).get("/home");
      expect(home.degraded).toEqual([]);
      return idsOf(home).sort();
    }, 20_000);

  test("a read is remembered for 90 days and forgotten by 120, whenever a person's slices begin", async () => {
    const org = await foyer.organisation(page("p"));
    const homes = async () => (await Promise.all(CROWD.map((person) => settledHome(org, person)))).flat();
    await org.report(views("p", CROWD.length, NOW));
    await org.refresh();
    for (const days of [0, 30, 90]) {
      foyer.now = NOW + days * DAY;
      expect(await homes(), `after ${days} days`).toEqual([]);
    }
    foyer.now = NOW + 120 * DAY + MINUTE;
    expect(await homes()).toHaveLength(CROWD.length);
  });

  test("an emptied cache loses nothing, and a lone view after it is not taken for the whole history", async () => {
    const org = await trending(["a", "b", "c", "d"]);
    await org.report(event("view", "a", "ann", NOW - 80 * DAY));
    await org.as("ann").put("/pages/b/hide");
    await org.refresh();
    await foyer.services.cache.clear();
    expect(await settledHome(org, "ann")).toEqual(["c", "d"]);
    await foyer.services.cache.clear();
    await org.as("ann").post("/pages/c/view");
    expect(await settledHome(org, "ann")).toEqual(["d"]);
    expect(await sourcesOf(org)).toEqual(["trending: d"]);
  });

  test("is rebuilt for people and pages whose ids hold quotes, escapes and other scripts", async () => {
    const ids = ["it's \\' \\N", '{a,"b"}\\', "?%_", "李 😀"];
    const org = await trending([...ids, "unread"], ...ids.map((id) => user(id)));
    await org.report(ids.flatMap((person) => ids.map((id) => event("view", id, person, NOW))));
    await org.refresh();
    await foyer.services.cache.clear();
    expect(await Promise.all(ids.map((person) => settledHome(org, person)))).toEqual(
      ids.map(() => ["unread"]),
    );
  });

  test("a view just before the cache is emptied is filtered, or the answer says it is degraded", async () => {
    const ids = range(8, "p");
    const org = await trending(ids);
    for (const id of ids) {
      await org.as("ann").post(`/pages/${id}/view`);
      await foyer.services.cache.clear();
      const home = await org.as("ann").get("/home");
      expect(home.degraded.includes("read-history") || !idsOf(home).includes(id)).toBe(true);
    }
    await org.refresh();
    expect(await settledHome(org, "ann")).toEqual([]);
  });
});
