import { describe, expect, test } from "vitest";
import { DAY, MINUTE } from "../../src/platform/clock.ts";
import { client, idsOf } from "../support/client.ts";
import { ROOT_KEY } from "../support/environment.ts";
import { NOW, useFoyer } from "../support/foyer.ts";
import { event, group, page, range, space, user, views } from "../support/records.ts";

const foyer = useFoyer();
const iso = (time: number) => new Date(time).toISOString();

/** Groups or pages of which each holds the one before. */
const nestedGroups = (depth: number) =>
  range(depth, "g").map((id, n) => group(id, [n === 0 ? "user:ann" : `group:g${n - 1}`]));
const nestedPages = (depth: number) =>
  range(depth, "p").map((id, n) => page(id, { parent: n === 0 ? null : `p${n - 1}` }));

describe("records", () => {
  test.for([
    ["restrictedTo", ["user:bob"]],
    ["parent", "missing"],
    ["status", "draft"],
  ] as const)("a page keeps its %s when it is omitted, and null clears it", async ([field, value]) => {
    const org = await foyer.organisation(page("p", { [field]: value }));
    await org.put("/pages/p", page("p", { title: "Renamed" }));
    await org.sync(page("p", { title: "Renamed again" }));
    expect(await org.as("ann").home()).toEqual([]);
    await org.delete("/pages/p");
    await org.sync(page("p"));
    expect(await org.as("ann").home()).toEqual([]);
    await org.sync(page("p", { [field]: null }));
    expect(await org.as("ann").home()).toEqual(["p"]);
  });

  test("topics and a person's flags are kept and cleared in the same way", async () => {
    const org = await foyer.organisation(page("p", { topics: ["sql"] }), [
      user("ann", { guest: true }),
      user("bob", { active: false }),
    ]);
    const outcome = async () => [
      await org.as("cy").home("topic=sql"),
      await org.as("ann").home(),
      (await org.as("bob").send("GET", "/home")).status,
    ];
    await org.sync(page("p"), user("ann"), user("bob"));
    expect(await outcome()).toEqual([["p"], [], 403]);
    await org.sync(page("p", { topics: null }), user("ann", { guest: null }), user("bob", { active: null }));
    expect(await outcome()).toEqual([[], ["p"], 200]);
  });

  test("may come before the parent, space, group and person that they name", async () => {
    const org = await foyer.organisation(page("child", { parent: "parent", space: "team", author: "late" }));
    const arrivals = [
      page("parent", { space: "team", author: "ann" }),
      space("team", ["group:outer"]),
      group("outer", ["group:inner"]),
      group("inner", ["user:ann", "user:late"]),
    ];
    for (const record of arrivals) {
      expect(await org.as("ann").home()).toEqual([]);
      await org.sync(record);
    }
    await org.sync(user("late"));
    expect((await org.as("ann").get("/home")).items).toMatchObject([
      { id: "child", author: { name: "Name of late" }, space: { name: "Space team" } },
    ]);
    expect(await org.as("late").home()).toEqual(["parent"]);
  });

  test("apply in order within a sync, and the same sync again changes nothing", async () => {
    const org = await foyer.organisation();
    const records = [
      page("p", { restrictedTo: ["user:ann"], createdAt: iso(NOW - DAY) }),
      page("p", { title: "Second" }),
      group("g", ["user:ann"]),
      space("s", ["group:g"]),
    ];
    expect(await org.post("/sync", { records })).toMatchObject({ changed: 3 });
    foyer.now += MINUTE;
    expect(await org.post("/sync", { records })).toMatchObject({ changed: 0 });
    expect((await org.as("ann").get("/home")).items).toMatchObject([{ title: "Second" }]);
    expect(await org.as("bob").home()).toEqual([]);
  });

  test("are taken at their limits: 5,000 a sync, groups 8 deep, pages 100 deep, ids of 200", async () => {
    const longest = "😀".repeat(200);
    const org = await foyer.organisation(nestedGroups(8), nestedPages(100), page(longest));
    await org.post("/sync", { records: range(5000, "u").map((id) => user(id)) });
    await org.sync(space("open", ["group:g7"]));
    for (const id of ["p99", longest]) await org.as("ann").post(`/pages/${encodeURIComponent(id)}/view`);
    expect(await org.as("u4999").home()).toEqual([]);
  });

  test("concurrent syncs of the same records all succeed", async () => {
    const org = await foyer.organisation();
    const records = (title: string) => [
      user("dee", { name: title }),
      page("a", { title }),
      page("b", { title }),
    ];
    await Promise.all(
      range(12, "t").map((title, n) => org.sync(n % 2 ? records(title) : records(title).reverse())),
    );
    const { items } = await org.as("ann").get("/home");
    expect(items).toMatchObject([{ title: items[0].title }, { title: items[0].title }]);
  });

  test("settings merge", async () => {
    const org = await foyer.organisation();
    await org.patch("/admin/settings", { ranking: { halfLifeHours: 12 } });
    await org.patch("/admin/settings", { allowPublic: true, ranking: { likeWeight: 4 } });
    expect(await org.get("/admin/settings")).toMatchObject({
      allowPublic: true,
      ranking: { halfLifeHours: 12, likeWeight: 4, commenterWeight: 5 },
    });
  });
});

describe("bad input is refused by field, and nothing of the request is stored", () => {
  function expectRefusal(answer: { status: number; headers: Headers; body: object }, field: string) {
    expect(answer, field).toMatchObject({
      status: 400,
      body: { status: 400, title: "Bad Request", detail: expect.stringContaining(field) },
    });
    expect(answer.headers.get("content-type")).toBe("application/problem+json");
  }

  test("in a sync", async () => {
    const org = await foyer.organisation();
    const cases: [string, ...object[]][] = [
      ["records[2].kind", { kind: "folder", id: "x" }],
      ...["", "x".repeat(201), "a\nb", "a\0b", "\ud800", 7].map((id): [string, object] => [
        "records[2].id",
        { ...page("x"), id },
      ]),
      ["records[2].title", page("x", { title: undefined })],
      ["records[2].title", page("x", { title: "a\0b" })],
      ["records[2].status", page("x", { status: "gone" })],
      ["records[2].restrictedTo[0]", page("x", { restrictedTo: ["ann"] })],
      ["restricted_to", page("x", { restricted_to: [] })],
      ["records[2].createdAt", page("x", { createdAt: "2026-02-30T00:00:00Z" })],
      ["records[2].parent", page("x", { parent: "x" })],
      ["].parent", page("x", { parent: "y" }), page("y", { parent: "x" })],
      ["].parent", ...nestedPages(101)],
      ["records[2].active", user("x", { active: "false" })],
      ["records[2].members[0]", group("x", ["nobody"])],
      ["records[2].members", group("x", ["group:y"]), group("y", ["group:x"])],
      ["].members", ...nestedGroups(9)],
      ["records[2].grants[0].role", space("x", ["everyone"], "owner")],
      ["records[2].grants", space("x", ["public"])],
      ["records: must have at most 5000", ...range(4999, "u").map((id) => user(id))],
    ];
    for (const [field, ...bad] of cases) {
      expectRefusal(await org.send("POST", "/sync", { records: [user("dee"), page("good"), ...bad] }), field);
    }
    expect(await org.as("ann").home()).toEqual([]);
    expect((await org.as("dee").send("GET", "/home")).status).toBe(403);
  });

  test("in a change that is wrong only together with what is stored", async () => {
    const org = await foyer.organisation(nestedGroups(8), nestedPages(3), space("open", ["group:g7"]));
    expectRefusal(await org.send("PUT", "/groups/g0", group("g0", ["group:g7"])), "members");
    expectRefusal(await org.send("PUT", "/groups/g0", group("g0", ["group:ninth"])), "members");
    expectRefusal(await org.send("PUT", "/pages/p0", page("p0", { parent: "p2" })), "parent");
    expect(await org.as("ann").home()).toHaveLength(3);
  });

  test("in a list with a great many faults, of which the first is named", async () => {
    const org = await foyer.organisation();
    const { body } = await org.send("PUT", "/groups/g", group("g", ["user:ann", ...Array(199_999).fill("")]));
    expect(new Set(body.errors.map(({ field }: { field: string }) => field))).toEqual(
      new Set(["members[1]"]),
    );
  });

  test("in a batch of events", async () => {
    const org = await foyer.organisation(page("p"));
    const good = event("view", "p", "ann");
    const cases: [string, ...object[]][] = [
      ["events[2].type", { ...good, type: "share" }],
      ["events[2].page", { ...good, page: 8 }],
      ["events[2].user", { ...good, user: undefined }],
      ...["yesterday", "2026-06-17T12:00:00", iso(NOW + 5 * MINUTE + 1), NOW].map((at): [string, object] => [
        "events[2].at",
        { ...good, at },
      ]),
      ["events: must have at most 5000", ...Array(4999).fill(good)],
    ];
    for (const [field, ...bad] of cases) {
      expectRefusal(await org.send("POST", "/events", { events: [...views("p", 2), ...bad] }), field);
    }
    expect(await org.trending()).toEqual([]);
    const events = [
      event("view", "p", "bob", NOW + 5 * MINUTE),
      { ...good, at: "2026-06-17T17:45:00+05:30" },
    ];
    expect((await org.send("POST", "/events", { events })).status).toBe(202);
    expect(await org.trending()).toEqual([{ id: "p", score: 2 }]);
  });

  test("in a path, a query, a header or another body", async () => {
    const org = await foyer.organisation(page("p"));
    const ann = org.as("ann");
    for (const query of ["limit=0", "limit=101", "limit=ten", "cursor=!", "topic=%00", "space="]) {
      expectRefusal(await ann.send("GET", `/home?${query}`), query.split("=")[0] as string);
    }
    expectRefusal(await ann.send("POST", "/pages/%E0%A4/view"), "path");
    expectRefusal(await ann.send("POST", "/pages/%00/view"), "id");
    expectRefusal(
      await client(foyer.url, org.apiKey, { "foyer-user": "%" }).send("GET", "/home"),
      "Foyer-User",
    );
    expectRefusal(await ann.send("POST", "/pages/p/comments", { body: " " }), "body");
    expectRefusal(await org.send("PUT", "/pages/p", page("other")), "id");
    expectRefusal(await org.send("POST", "/tokens", { user: "ann", scope: "all" }), "scope");
    const patch = { allowPublic: true, ranking: { halfLifeHours: 0 } };
    expectRefusal(await org.send("PATCH", "/admin/settings", patch), "ranking.halfLifeHours");
    expect((await org.get("/admin/settings")).allowPublic).toBe(false);
    expect(idsOf(await ann.get("/pages/p/comments"))).toEqual([]);
  });

  test("in a body that is not JSON, too deep or too large", async () => {
    const org = await foyer.organisation();
    for (const body of ["", "{", "[]", "null", `${"[".repeat(100_000)}${"]".repeat(100_000)}`]) {
      expectRefusal(await org.send("POST", "/sync", body), "body");
    }
    const answer = await org.send("POST", "/tokens", { user: "x".repeat(300_000) });
    expect(answer).toMatchObject({
      status: 413,
      body: { detail: expect.stringMatching(/at most \d+ bytes/) },
    });
    // The connection stays usable, also after the half second for which the server drains a refused body.
    for (const end = performance.now() + 700; performance.now() < end;) await org.sync(user("ann"));
  });

  test.each([".", ".."])("in an organisation called %s, which no address could reach", async (id) => {
    const { status, body } = await client(foyer.url, ROOT_KEY).send("POST", "/orgs", { id, name: "Dots" });
    expect([status, body.errors[0].field]).toEqual([400, "id"]);
  });

  test("in an organisation whose id is taken", async () => {
    const org = await foyer.organisation(page("p"));
    const answer = await client(foyer.url, ROOT_KEY).send("POST", "/orgs", { id: org.id, name: "Rival" });
    expect(answer.status).toBe(409);
    expect(await org.as("ann").home()).toEqual(["p"]);
  });
});
