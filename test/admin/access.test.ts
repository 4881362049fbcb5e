import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { idsOf } from "../support/client.ts";
import { useFoyer } from "../support/foyer.ts";
import { CROWD, group, page, range, space, user } from "../support/records.ts";
import { BOSS, edit, grant, logOf, sees, takeOver } from "./support.ts";

const foyer = useFoyer();
const statusOf = async (answer) => (await answer).status;

describe("who manages a record", () => {
  test("what the wiki manages is read-only until an admin takes it over", async () => {
    const org = await foyer.organisation(BOSS, group("g", []));
    const boss = org.as("boss");
    const { revision } = await boss.get("/admin/spaces/open");
    for (const [path, change] of [
      ["spaces/open", { grants: [], revision }],
      ["groups/g", { add: ["user:ann"] }],
      ["users/ann", { guest: true }],
    ] as const) {
      const refused = await boss.send("PATCH", `/admin/${path}`, change);
      expect([refused.status, refused.body.detail]).toEqual([409, expect.stringContaining("Take it over")]);
      await takeOver(org, path);
      expect(await boss.patch(`/admin/${path}`, change)).toMatchObject({ managedBy: "foyer" });
    }
    const byBoss = await logOf(org, "actor=boss&target=open");
    expect(byBoss.map(({ action }) => action)).toEqual(["space.taken_over", "space.changed"]);
  });

  test("a sync reports what was taken over as skipped, undoes no revoke, and applies the rest", async () => {
    const wikis = [
      group("g", ["user:ann"]),
      space("s", ["group:g", "user:bob"]),
      user("cy", { admin: true }),
    ];
    const org = await foyer.organisation(BOSS, wikis, page("p", { space: "s" }));
    const boss = org.as("boss");
    for (const path of ["groups/g", "spaces/s", "users/cy"]) await takeOver(org, path);
    await boss.patch("/admin/groups/g", { remove: ["user:ann"] });
    await edit(boss, "spaces/s", { grants: [grant("group:g")] });
    await boss.patch("/admin/users/cy", { admin: false });

    expect(await org.post("/sync", { records: [...wikis, user("dee")] })).toEqual({
      changed: 1,
      skipped: [
        { kind: "user", id: "cy" },
        { kind: "group", id: "g" },
        { kind: "space", id: "s" },
      ],
    });
    expect(await org.put("/spaces/s", wikis[1])).toEqual({ id: "s", changed: false, skipped: true });
    expect(await statusOf(org.send("DELETE", "/groups/g"))).toBe(409);
    expect([await sees(org, "ann", "p"), await sees(org, "bob", "p")]).toEqual([false, false]);
    expect(await boss.get("/admin/users/cy")).toMatchObject({ admin: false });

    await boss.put("/admin/spaces/s/manager", { managedBy: "wiki" });
    await org.sync(wikis);
    expect([await sees(org, "ann", "p"), await sees(org, "bob", "p")]).toEqual([false, true]);
  });

  test("a sync does not bring back a space that was deleted in Foyer", async () => {
    const org = await foyer.organisation(BOSS, page("p"));
    await takeOver(org, "spaces/open");
    await org.as("boss").delete("/admin/spaces/open");
    await org.sync(space("open"));
    expect(await sees(org, "ann", "p")).toBe(false);
    expect(idsOf(await org.get("/admin/spaces?only=deleted"))).toEqual(["open"]);
  });

  test("the wiki deactivates a leaver whom Foyer manages, but cannot reactivate them", async () => {
    const org = await foyer.organisation(BOSS, page("p"));
    await takeOver(org, "users/ann");
    await org.sync(user("ann", { active: false, admin: true }));
    await org.sync(user("ann", { active: true }));
    expect(await org.get("/admin/users/ann")).toMatchObject({ active: false, admin: false });
  });

  test("a restriction in Foyer and the wiki's both hold, and neither lifts the other", async () => {
    const top = page("top", { restrictedTo: ["user:ann", "user:bob"] });
    const org = await foyer.organisation(BOSS, top, page("child", { parent: "top" }));
    const readers = async () => {
      const seeing = await Promise.all(
        ["ann", "bob", "cy"].map(async (id) => ((await sees(org, id, "child")) ? id : [])),
      );
      return seeing.flat();
    };
    expect(await readers()).toEqual(["ann", "bob"]);
    await edit(org.as("boss"), "pages/top", { restrictedInFoyer: ["user:bob", "user:cy"] });
    expect(await readers()).toEqual(["bob"]);
    await org.delete("/pages/top");
    await org.sync({ ...top, restrictedTo: null });
    expect(await readers()).toEqual(["bob", "cy"]);
    await org.sync(top);
    await edit(org.as("boss"), "pages/top", { restrictedInFoyer: null });
    expect(await readers()).toEqual(["ann", "bob"]);
  });
});

describe("editing", () => {
  test("of admins who save from the same revision, one succeeds and the others are told", async () => {
    const org = await foyer.organisation(BOSS, page("p"));
    await takeOver(org, "spaces/open");
    const subjects = CROWD.slice(0, 6).map((id) => `user:${id}`);
    for (const [path, changeTo] of [
      ["/admin/spaces/open", (subject) => ({ grants: [grant(subject)] })],
      ["/admin/pages/p", (subject) => ({ restrictedInFoyer: [subject] })],
    ] as const) {
      const { revision } = await org.get(path);
      const statuses = await Promise.all(
        subjects.map((subject) => statusOf(org.send("PATCH", path, { ...changeTo(subject), revision }))),
      );
      expect(statuses.filter((status) => status === 409)).toHaveLength(5);
      expect(JSON.stringify(await org.get(path))).toContain(
        subjects[statuses.findIndex((status) => status < 300)],
      );
    }
  });

  test("the last admin stays, even when two step down at once", async () => {
    const org = await foyer.organisation(
      BOSS,
      user("ann", { admin: true }),
      user("robot", { admin: true, bot: true }),
    );
    for (const id of ["ann", "boss"]) await takeOver(org, `users/${id}`);
    const statuses = await Promise.all([
      statusOf(org.send("PATCH", "/admin/users/ann", { admin: false })),
      statusOf(org.send("PATCH", "/admin/users/boss", { active: false })),
    ]);
    expect(statuses.sort()).toEqual([200, 409]);
  });

  test("a space admin manages their own space and nothing else", async () => {
    const org = await foyer.organisation(BOSS, space("secret", []), page("far"));
    await org.post("/admin/spaces", { id: "own", name: "Own", grants: [grant("user:ann", "admin")] });
    await org.sync(page("near", { space: "own" }));
    const ann = org.as("ann");
    expect(idsOf(await ann.get("/admin/spaces"))).toEqual(["own"]);
    await edit(ann, "spaces/own", { grants: [grant("user:ann", "admin"), grant("user:bob")] });
    expect(await sees(org, "bob", "near")).toBe(true);
    await edit(ann, "pages/near", { restrictedInFoyer: ["user:ann"] });
    expect(await sees(org, "bob", "near")).toBe(false);

    await edit(org, "pages/far", { restrictedInFoyer: ["everyone"] });
    expect(idsOf(await ann.get("/admin/pages"))).toEqual(["near"]);
    await org.refresh();
    expect(idsOf(await ann.get("/admin/pages?q=title"))).toEqual(["near"]);
    expect(idsOf(await ann.get("/admin/pages?q=far"))).toEqual([]);
    const paths = ["spaces/open", "spaces/secret", "pages/far", "pages/far/access?user=bob"];
    expect(await Promise.all(paths.map((path) => statusOf(ann.send("GET", `/admin/${path}`))))).toEqual([
      403, 404, 404, 404,
    ]);
  });

  test("unknown subjects, public grants, cycles and used ids are refused by field, and change nothing", async () => {
    const org = await foyer.organisation(BOSS);
    await org.post("/admin/groups", { id: "inner", name: "Inner" });
    await org.post("/admin/groups", { id: "outer", name: "Outer", members: ["group:inner"] });
    const before = await logOf(org);
    for (const [method, path, body, detail] of [
      ["POST", "spaces", { name: "S", grants: [grant("user:anne")] }, /^grants: user:anne is not/],
      ["POST", "spaces", { name: "S", grants: [grant("public")] }, /^grants: .*allowPublic/],
      ["POST", "spaces", { id: "open", name: "S" }, /^id: /],
      ["PATCH", "groups/inner", { name: "New", add: ["group:outer"] }, /must not contain themselves/],
    ] as const) {
      expect((await org.send(method, `/admin/${path}`, body)).body.detail).toMatch(detail);
    }
    expect(await logOf(org)).toEqual(before);
  });
});

describe("lists", () => {
  test("they page by name without repeats, and search takes every character literally", async () => {
    const odd = [user("x", { name: "100% Émile_" }), user("y", { email: "Y@Example.com", guest: true })];
    const twins = range(150, "twin-").map((id) => user(id, { name: "Twin" }));
    const org = await foyer.organisation(
      odd,
      twins,
      group("g", [...twins.map(({ id }) => `user:${id}`), "user:later"]),
    );
    expect((await org.all("/admin/users?q=twin")).map(({ id }) => id)).toEqual(range(150, "twin-").sort());
    for (const q of ["%", "_", "émile"])
      expect(idsOf(await org.get(`/admin/users?q=${encodeURIComponent(q)}`))).toEqual(["x"]);
    expect(idsOf(await org.get("/admin/users?q=y@example&only=guests"))).toEqual(["y"]);
    expect(new Set((await org.all("/admin/groups/g/members")).map(({ subject }) => subject)).size).toBe(151);
    expect((await org.get("/admin/groups?member=user:twin-3")).items).toMatchObject([
      { id: "g", memberCount: 151 },
    ]);
    expect(await statusOf(org.send("GET", "/admin/users?cursor=nonsense"))).toBe(400);
  });

  test("a search puts the exact match first, and then names that begin with it", async () => {
    const org = await foyer.organisation(user("a", { name: "Anita" }), user("b", { name: "Italo" }), {
      ...group("z", []),
      name: "IT",
    });
    const found = [];
    for (let cursor = ""; cursor !== null; ) {
      const { items, next } = await org.get(`/admin/subjects?q=it&limit=1&cursor=${cursor}`);
      found.push(items[0].name);
      cursor = next;
    }
    expect(found).toEqual(["IT", "Italo", "Anita"]);
  });

  test("an admin finds no page by a title that they may not see", async () => {
    const mine = range(120, "mine-").map((id) => page(id, { restrictedTo: ["user:boss"] }));
    const below = range(300, "below-").map((id) =>
      page(id, { parent: "theirs", restrictedTo: ["user:boss"] }),
    );
    const org = await foyer.organisation(
      BOSS,
      mine,
      below,
      page("theirs", { restrictedTo: ["user:ann"] }),
      page("plain"),
    );
    const boss = org.as("boss");
    await edit(boss, "pages/plain", { restrictedInFoyer: [] });
    const listed = await boss.all("/admin/pages");
    expect(listed.map(({ id }) => id)).toEqual([...range(120, "mine-").sort(), "plain"]);
    expect(listed.at(-1)).toMatchObject({ title: null, restrictedInFoyer: [] });
    await org.refresh();
    expect(await boss.all("/admin/pages?q=Title")).toHaveLength(120);
    expect((await boss.get("/admin/pages?q=theirs")).items).toMatchObject([{ id: "theirs", title: null }]);
  });
});

describe("previews and explanations", () => {
  test("an explanation names the groups and the ancestor, without titles that the asker may not see", async () => {
    const org = await foyer.organisation(BOSS, [
      group("team", ["user:ann"]),
      group("all", ["group:team", "user:boss"]),
      space("s", ["group:all"]),
      page("top", { space: "s" }),
      page("middle", { space: "s", parent: "top", restrictedTo: ["user:bob"] }),
      page("leaf", { space: "s", parent: "middle" }),
    ]);
    expect(await org.as("boss").get("/admin/pages/leaf/access?user=ann")).toMatchObject({
      visible: false,
      space: { passes: true, grants: [{ via: [{ name: "Group team" }, { name: "Group all" }] }] },
      chain: [
        { id: "top", title: "Title of top", passes: true },
        { id: "middle", title: null, passes: false, restrictions: [{ setIn: "wiki", passes: false }] },
        { id: "leaf", title: null, passes: true },
      ],
    });
  });

  const PEOPLE = [user("a,1"), user("b:2"), user("guest", { guest: true }), user("gone", { active: false })];
  const USERS = PEOPLE.map(({ id }) => `user:${id}`);
  const SUBJECTS = [...USERS, "group:g0", "group:g1", "group:g2", "everyone", "public"];
  const grants = fc.array(
    fc.record({ subject: fc.constantFrom(...SUBJECTS), role: fc.constantFrom("reader", "writer", "admin") }),
    { maxLength: 3 },
  );
  const restriction = fc.option(fc.subarray(SUBJECTS), { freq: 2 });
  const world = fc.record({
    members: fc.tuple(...[0, 1, 2].map((level) => fc.subarray([...USERS, ...range(level, "group:g")]))),
    before: grants,
    after: grants,
    allowPublic: fc.boolean(),
    wiki: restriction,
    inFoyer: restriction,
    top: fc.constantFrom({}, {}, {}, {}, { status: "draft" }, { space: "open" }, { parent: "missing" }),
  });

  test("both agree with what people's own requests find", async () => {
    const org = await foyer.organisation(BOSS, PEOPLE, space("s", []), page("plain", { space: "s" }));
    await takeOver(org, "spaces/s");
    const readersOf = async (id) => {
      const seeing = await Promise.all(PEOPLE.map((person) => sees(org, person.id, id)));
      return PEOPLE.filter((_, index) => seeing[index]).map((person) => person.id);
    };
    const verdicts = new Set();
    const property = fc.asyncProperty(
      world,
      async ({ members, before, after, allowPublic, wiki, inFoyer, top }) => {
        await org.patch("/admin/settings", { allowPublic: true });
        await org.sync(
          members.map((list, level) => group(`g${level}`, list)),
          page("top", { space: "s", status: null, parent: null, restrictedTo: wiki, ...top }),
          page("leaf", { space: "s", parent: "top" }),
        );
        await edit(org, "spaces/s", { grants: before });
        await edit(org, "pages/leaf", { restrictedInFoyer: inFoyer });
        await org.patch("/admin/settings", { allowPublic });

        const readers = await readersOf("leaf");
        for (const { id } of PEOPLE) {
          const { visible, person, space, chain } = await org.get(
            `/admin/pages/leaf/access?user=${encodeURIComponent(id)}`,
          );
          expect([visible, [person, space, ...chain].every(({ passes }) => passes)]).toEqual(
            Array(2).fill(readers.includes(id)),
          );
          verdicts.add(visible);
        }

        const wanted = after.filter(({ subject }) => allowPublic || subject !== "public");
        const { gain, lose } = await org.post("/admin/spaces/s/impact", { grants: wanted });
        const standing = async () => [
          ...(await readersOf("plain")),
          ...((await sees(org, "ann", "plain")) ? [...CROWD, "ann", "bob", "cy", "author", "boss"] : []),
        ];
        const had = await standing();
        await edit(org, "spaces/s", { grants: wanted });
        const has = await standing();
        expect([gain.count, lose.count]).toEqual([
          has.filter((id) => !had.includes(id)).length,
          had.filter((id) => !has.includes(id)).length,
        ]);
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 15 });
    expect(verdicts.size).toBe(2);
  });

  test("a preview tells a changed role from lost access, and mentions signed-out visitors", async () => {
    const org = await foyer.organisation(BOSS, {
      ...space("s"),
      grants: [grant("user:ann"), grant("user:bob", "admin")],
    });
    await org.patch("/admin/settings", { allowPublic: true });
    expect(
      await org.post("/admin/spaces/s/impact", { grants: [grant("user:ann", "writer"), grant("public")] }),
    ).toMatchObject({
      gain: { count: CROWD.length + 3 },
      lose: { count: 0 },
      promoted: { count: 1, some: [{ id: "ann", name: "Name of ann" }] },
      demoted: { count: 1, some: [{ id: "bob" }] },
      signedOut: "gain",
    });
  });
});
