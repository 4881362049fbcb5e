import { sql } from "kysely";
import { describe, expect, test } from "vitest";
import { client, idsOf } from "../support/client.ts";
import { NOW, useFoyer } from "../support/foyer.ts";
import { event, group, page, range, space, user, views } from "../support/records.ts";

const foyer = useFoyer();

/** An organisation whose page `p` trends. */
async function withTrendingPage(...records: object[]) {
  const org = await foyer.organisation(records);
  await org.report(views("p", 3, NOW));
  await org.refresh();
  const readers = async (people = ["ann", "bob", "cy"]) => {
    const homes = await Promise.all(people.map((person) => org.as(person).home()));
    return people.filter((_, index) => homes[index]?.includes("p"));
  };
  return { org, readers };
}

const family = () => [
  page("grandparent"),
  page("parent", { parent: "grandparent" }),
  page("p", { parent: "parent" }),
];

describe("who sees a page", () => {
  test("a restriction on its grandparent holds from the next response, until it is lifted", async () => {
    const { org, readers } = await withTrendingPage(...family());
    expect(await readers()).toEqual(["ann", "bob", "cy"]);
    await org.sync(page("grandparent", { restrictedTo: ["user:bob"] }));
    expect(await readers()).toEqual(["bob"]);
    await org.sync(page("grandparent", { restrictedTo: [] }));
    expect(await readers()).toEqual([]);
    await org.sync(page("grandparent", { restrictedTo: null }));
    expect(await readers()).toEqual(["ann", "bob", "cy"]);
  });

  test("only those whom every ancestor allows", async () => {
    const { readers } = await withTrendingPage(
      ...family(),
      page("grandparent", { restrictedTo: ["user:ann", "user:bob"] }),
      page("parent", { restrictedTo: ["user:bob", "user:cy"] }),
    );
    expect(await readers()).toEqual(["bob"]);
  });

  test("nobody while its parent is unknown, a draft, archived, deleted or in another space", async () => {
    const { org, readers } = await withTrendingPage(page("p", { parent: "parent" }), space("other"));
    const parent = (more = {}) => page("parent", { restrictedTo: ["user:ann"], status: "current", ...more });
    expect(await readers()).toEqual([]);
    for (const more of [{ status: "draft" }, { status: "archived" }, { space: "other" }, undefined]) {
      await org.sync(parent());
      expect(await readers()).toEqual(["ann"]);
      await (more ? org.sync(parent(more)) : org.delete("/pages/parent"));
      expect(await readers()).toEqual([]);
    }
  });

  test("a revoke holds when it is one of thousands of changes", async () => {
    const { org, readers } = await withTrendingPage(...family());
    expect(await readers()).toHaveLength(3);
    await org.sync(
      range(1500, "filler-").map((id) => page(id, { status: "draft" })),
      page("grandparent", { restrictedTo: ["user:cy"] }),
    );
    expect(await readers()).toEqual(["cy"]);
  });

  test("someone who becomes a guest loses what everyone has from the next response, until they no longer are", async () => {
    const { org, readers } = await withTrendingPage(page("p"));
    expect(await readers()).toEqual(["ann", "bob", "cy"]);
    await org.sync(user("ann", { guest: true }));
    expect(await readers()).toEqual(["bob", "cy"]);
    await org.sync(user("ann", { guest: false }));
    expect(await readers()).toEqual(["ann", "bob", "cy"]);
  });

  test("neither a guest through everyone, nor an admin through being one, nor anyone once public is off", async () => {
    const { org, readers } = await withTrendingPage(
      page("p"),
      user("ann", { guest: true }),
      user("bob", { admin: true }),
    );
    expect(await readers()).toEqual(["bob", "cy"]);
    await org.sync(space("open", []));
    expect(await readers()).toEqual([]);
    await org.patch("/admin/settings", { allowPublic: true });
    await org.sync(space("open", ["public"]));
    expect(await readers()).toEqual(["ann", "bob", "cy"]);
    await org.patch("/admin/settings", { allowPublic: false });
    expect(await readers()).toEqual([]);
  });

  test("when permissions cannot be checked there is no answer from memory", async () => {
    const { org, readers } = await withTrendingPage(page("p"));
    expect(await readers()).toHaveLength(3);
    const { db } = foyer.services;
    await sql`alter table versions rename to unreadable`.execute(db);
    const answer = await org.as("ann").send("GET", "/home");
    await sql`alter table unreadable rename to versions`.execute(db);
    expect(answer.status).toBe(503);
    expect(await readers()).toHaveLength(3);
  });
});

test("two organisations with identical ids never mix", async () => {
  const records = (title: string, member: string) => [
    group("team", [member]),
    space("private", ["group:team"]),
    ...["a", "b", "c"].map((id) => page(id, { title })),
    page("secret", { title, space: "private" }),
  ];
  const one = await foyer.organisation(records("One", "user:ann"));
  const two = await foyer.organisation(records("Two", "user:bob"), user("crowd-0", { bot: true }));
  const identified = (readers: number) =>
    views("a", readers, NOW).map((view) => ({ ...view, id: view.user }));
  await one.report(identified(3), event("view", "b", "ann", NOW));
  await two.report(identified(6));
  await one.as("ann").put("/pages/c/hide");
  await one.as("ann").put("/pages/a/like");
  await two.as("ann").delete("/pages/a/like");
  await one.as("ann").post("/pages/a/comments", { body: "Ours" });
  const token = await two.withToken("cy");
  await one.delete("/users/cy");

  for (const _ of ["warm", "after the cache is emptied"]) {
    expect(await Promise.all([one.trending(), two.trending()])).toEqual([
      [{ id: "a", score: 11 }],
      [{ id: "a", score: 5 }],
    ]);
    const homes = await Promise.all(
      [one.as("ann"), two.as("ann"), token].map((person) => person.get("/home")),
    );
    expect(homes.map(({ items }) => items.map(({ id, title }: never) => `${title} ${id}`).sort())).toEqual([
      ["One a", "One secret"],
      ["Two a", "Two b", "Two c"],
      ["Two a", "Two b", "Two c"],
    ]);
    await foyer.services.cache.clear();
  }
  expect(idsOf(await two.as("ann").get("/pages/a/comments"))).toEqual([]);
});

describe("keys and tokens", () => {
  test("a token acts as its person until it expires, and as nobody else", async () => {
    const org = await foyer.organisation();
    const { token, expiresAt } = await org.post("/tokens", { user: "ann" });
    expect(await client(foyer.url, token).get("/me")).toMatchObject({ id: "ann", name: "Name of ann" });
    expect((await client(foyer.url, token, { "foyer-user": "bob" }).send("GET", "/me")).status).toBe(403);
    expect((await org.send("POST", "/tokens", { user: "nobody" })).status).toBe(404);
    foyer.now = Date.parse(expiresAt);
    expect((await client(foyer.url, token).send("GET", "/me")).status).toBe(401);
  });

  test("an embed token can load the home page, view, like and hide", async () => {
    const org = await foyer.organisation(["viewed", "liked", "hidden"].map((id) => page(id)));
    const ann = await org.withToken("ann", "embed");
    await ann.post("/pages/viewed/view");
    await ann.put("/pages/liked/like");
    await ann.put("/pages/hidden/hide");
    expect(await ann.home()).toEqual(["liked"]);
    expect((await ann.send("POST", "/pages/liked/comments", { body: "No" })).status).toBe(403);
  });

  test("no table holds one", async () => {
    const org = await foyer.organisation();
    const { token } = await org.post("/tokens", { user: "ann" });
    const { db } = foyer.services;
    for (const { name } of await db.introspection.getTables()) {
      const { rows } = await sql`
        select from ${sql.id(name)} as stored
        where strpos(stored::text, ${token}) + strpos(stored::text, ${org.apiKey}) > 0`.execute(db);
      expect(rows, name).toHaveLength(0);
    }
  });

  test("a person who floods the service waits, and nobody else does", async () => {
    const [org, other] = [await foyer.organisation(), await foyer.organisation()];
    const ann = await org.withToken("ann");
    const write = (person: typeof ann) => person.send("POST", "/pages/missing/view");
    const tokens = [ann, await org.withToken("ann")];
    const began = performance.now();
    const answers = await Promise.all(range(400, "").map((_, turn) => write(tokens[turn % 2])));
    const refilled = (20 * (performance.now() - began)) / 1000;
    const refused = answers.filter(({ status }) => status === 429);
    expect(refused.length).toBeLessThanOrEqual(200);
    expect(refused.length).toBeGreaterThanOrEqual(200 - refilled);
    expect(Number(refused[0]?.headers.get("retry-after"))).toBeGreaterThan(0);
    for (const person of [org.as("ann"), await org.withToken("bob"), await other.withToken("ann")]) {
      expect((await write(person)).status).toBe(404);
    }
    // Reads have an allowance of their own: ten seconds' worth of 20 a second.
    await Promise.all(range(200, "").map(() => ann.get("/me")));
  });
});

test("comments are listed oldest first, a page at a time", async () => {
  const org = await foyer.organisation(page("p"), page("other"));
  const bodies = ["<b>one</b>", "二", "three"];
  for (const body of bodies) await org.as("ann").post("/pages/p/comments", { body });
  const first = await org.as("bob").get("/pages/p/comments?limit=2");
  const second = await org.as("bob").get(`/pages/p/comments?limit=2&cursor=${first.next}`);
  expect([...first.items, ...second.items]).toMatchObject(
    bodies.map((body) => ({ body, author: { id: "ann" } })),
  );
  expect(second.next).toBeNull();
  expect(idsOf(await org.as("bob").get("/pages/other/comments"))).toEqual([]);
});
