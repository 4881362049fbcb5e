import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { MANY_MEMBERS } from "../../src/admin/members.ts";
import { idsOf } from "../support/client.ts";
import { useFoyer } from "../support/foyer.ts";
import { CROWD, group, page, range, space, user } from "../support/records.ts";
import { BOSS, edit, grant, sees, takeOver } from "./support.ts";

const foyer = useFoyer();
const statusOf = async (answer) => (await answer).status;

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

  test.each([3, MANY_MEMBERS])(
    "a group of %i people lists all its members by name, the unknown last",
    async (size) => {
      const people = range(size, "p").sort();
      const members = ["group:inner", ...people.map((id) => `user:${id}`), "user:later"];
      const org = await foyer.organisation(
        people.map((id) => user(id)),
        group("inner", []),
        group("g", members),
      );
      const listed = async (q: string) =>
        (await org.all(`/admin/groups/g/members?q=${q}`)).map(({ subject }) => subject);
      expect(await listed("")).toEqual(members);
      expect(await listed("er")).toEqual(["group:inner", "user:later"]);
      expect(await listed("ann")).toEqual([]);
    },
  );

  test("a search puts the exact match first, and then names that begin with it", async () => {
    const org = await foyer.organisation(user("a", { name: "Anita" }), user("b", { name: "Italo" }), {
      ...group("z", []),
      name: "IT",
    });
    const found = [];
    for (let cursor = ""; cursor !== null;) {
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
    const property = fc.property(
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
