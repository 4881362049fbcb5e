import { describe, expect, test } from "vitest";
import { readVersions } from "../../src/catalog/versions.ts";
import { finishFullSync } from "../../src/full-sync/full-sync.ts";
import { idsOf, newOrganisation, type Org } from "../support/client.ts";
import { useFoyer } from "../support/foyer.ts";
import { keyOf } from "../support/inside.ts";
import { group, page, range, space, user } from "../support/records.ts";

const foyer = useFoyer();
const NOTHING = { user: 0, group: 0, space: 0, page: 0 };
const BASE = [user("ann"), user("author"), space("open")];
const pages = (count: number) => range(count, "p").map((id) => page(id));

async function wikiWith(...records: (object | object[])[]) {
  const org = await newOrganisation(foyer.url);
  await org.sync(BASE, ...records);
  return org;
}

/** Starts a full sync and sends these records. */
async function sending(org: Org, ...records: (object | object[])[]) {
  const path = `/sync/full/${(await org.post("/sync/full", {})).id}`;
  await org.sync(BASE, ...records);
  return {
    path,
    attempt: (confirm?: number) => org.send("POST", `${path}/finish`, { confirm }),
    finish: async (confirm = 100_000) => (await org.post(`${path}/finish`, { confirm })).removed,
  };
}

const homeOf = async (org: Org, person = "ann") => (await org.as(person).home()).sort();
const isActive = async (org: Org, person: string) => (await org.as(person).send("GET", "/me")).status === 200;

function scim(org: Org, path: string, body: object) {
  const headers = { authorization: `Bearer ${org.apiKey}`, "content-type": "application/json" };
  return fetch(`${foyer.url}/scim/v2/${path}`, { method: "POST", headers, body: JSON.stringify(body) });
}

describe("a full sync", () => {
  test("removes what the wiki no longer has, from the next request on, and says so in the audit log", async () => {
    const team = [space("team", ["group:team"]), page("plan", { space: "team" })];
    const memo = page("memo", { space: "old" });
    const org = await wikiWith(user("bob"), group("team", ["user:ann"]), space("old"), team, memo, pages(2));
    expect(await homeOf(org)).toEqual(["memo", "p0", "p1", "plan"]);

    const run = await sending(org, team, memo, pages(1));
    expect(await run.finish()).toEqual({ user: 1, group: 1, space: 1, page: 1 });
    expect(await homeOf(org)).toEqual(["p0"]);
    expect(await org.get("/admin/users/bob")).toMatchObject({ name: "Name of bob", active: false });
    const { items } = await org.get("/admin/audit?limit=8");
    expect(items.map(({ action }) => action).reverse()).toEqual([
      "sync.started",
      "sync.removing",
      "user.changed",
      "group.deleted",
      "group.members_changed",
      "space.deleted",
      "page.deleted",
      "sync.finished",
    ]);
  });

  test("raises no version when nothing changed", async () => {
    const records = [group("team", ["user:ann"]), ...pages(3)];
    const org = await wikiWith(records);
    const key = await keyOf(foyer, org);
    const versions = async () => {
      const { access, items } = (await readVersions(foyer.services, [key])).get(key) ?? {};
      return [access, items];
    };
    const before = await versions();
    expect(await (await sending(org, records)).finish(0)).toEqual(NOTHING);
    expect(await versions()).toEqual(before);
  });

  test("leaves what came from elsewhere, and what was taken over", async () => {
    const org = await wikiWith(user("both"), space("taken"), page("again"));
    await org.put("/pages/put", page("put"));
    await org.delete("/pages/again");
    await org.put("/pages/again", page("again"));
    const records = [page("imported", { author: "new", space: "new" })];
    await org.post("/sync", { records, imported: true, createMissing: true });
    await org.post("/admin/groups", { id: "own", name: "Own" });
    await org.sync(group("own", []));
    await org.put("/admin/spaces/taken/manager", { managedBy: "foyer" });
    expect((await scim(org, "Users", { userName: "both", externalId: "both" })).status).toBe(201);
    expect((await scim(org, "Groups", { displayName: "Staff", externalId: "staff" })).status).toBe(201);
    await org.sync(group("staff", []));

    expect(await (await sending(org)).finish()).toEqual(NOTHING);
  });

  test("removes a record that a PUT created, once a sync has sent it", async () => {
    const org = await wikiWith();
    await org.put("/pages/p0", page("p0"));
    await (await sending(org, pages(1))).finish();
    await org.put("/pages/p0", page("p0", { title: "Renamed" }));
    expect((await (await sending(org)).finish()).page).toBe(1);
  });

  test("spares whatever is written while it runs, changed or not", async () => {
    const org = await wikiWith(pages(4), space("taken"));
    await org.put("/admin/spaces/taken/manager", { managedBy: "foyer" });
    const run = await sending(org, space("taken"));
    await org.put("/pages/p0", page("p0"));
    await org.put("/pages/p1", page("p1", { title: "Renamed" }));
    await org.post("/sync", { records: [page("p2")], imported: true });
    await org.put("/admin/spaces/taken/manager", { managedBy: "wiki" });
    expect(await run.finish()).toEqual({ ...NOTHING, page: 1 });
    expect(await homeOf(org)).toEqual(["p0", "p1", "p2"]);
  });

  test("covers only the kinds that it names", async () => {
    const org = await wikiWith(pages(1));
    const { id } = await org.post("/sync/full", { kinds: ["page"] });
    expect(await org.post(`/sync/full/${id}/finish`, { confirm: 100 })).toEqual({ removed: { page: 1 } });
    expect(await isActive(org, "ann")).toBe(true);
  });

  test("is undone by sending the records again, unless something else deactivated the person too", async () => {
    const people = ["bob", "cy", "di"].map((id) => user(id));
    const org = await wikiWith(people, page("secret", { restrictedTo: ["user:bob"] }));
    await (await sending(org)).finish();
    await org.put("/users/cy", user("cy", { active: false }));
    expect((await scim(org, "Users", { userName: "di", externalId: "di", active: false })).status).toBe(201);
    await org.sync(people, page("secret"));
    expect(await Promise.all(people.map(({ id }) => isActive(org, id)))).toEqual([true, false, false]);
    expect([await homeOf(org, "bob"), await homeOf(org)]).toEqual([["secret"], []]);
  });
});

describe("confirmation", () => {
  test("is not needed for a tenth", async () => {
    const org = await wikiWith(pages(20));
    expect((await (await sending(org, pages(18))).finish(0)).page).toBe(2);
  });

  test("is needed for more, however much is new, and must cover all that would go", async () => {
    const org = await wikiWith(pages(20));
    const run = await sending(
      org,
      pages(17),
      range(100, "new").map((id) => page(id)),
    );
    expect((await run.attempt()).body).toMatchObject({
      status: 409,
      detail: expect.stringContaining("3 of 20 pages"),
    });
    expect((await run.attempt(2)).status).toBe(409);
    expect(await org.get(run.path)).toMatchObject({
      missing: { page: 3 },
      removed: NOTHING,
      needsConfirmation: true,
    });
    const first = await org.get(`${run.path}/missing?kind=page&limit=2`);
    const second = await org.get(`${run.path}/missing?kind=page&cursor=${first.next}`);
    expect([idsOf(first), idsOf(second)]).toEqual([["p17", "p18"], ["p19"]]);
    expect((await run.finish(3)).page).toBe(3);
  });

  test("is needed for the only group among many pages", async () => {
    const org = await wikiWith(pages(50), group("team", []));
    expect((await (await sending(org, pages(50))).attempt()).status).toBe(409);
  });
});

describe("an interrupted full sync", () => {
  test("removes nothing, and cannot be finished once another has started", async () => {
    const org = await wikiWith(pages(2));
    const abandoned = await sending(org, pages(2));
    const next = await sending(org, pages(1));
    expect((await abandoned.attempt(10)).status).toBe(404);
    expect(await homeOf(org)).toEqual(["p0", "p1"]);
    expect((await next.finish()).page).toBe(1);
  });

  test("carries on from the middle of its removal, and racing calls count each record once", async () => {
    const org = await wikiWith(range(250, "s").map((id) => space(id)));
    const run = await sending(org);
    const { db, catalog } = foyer.services;
    let batches = 0;
    const change = (...all) =>
      batches++ === 1 ? Promise.reject(new Error("Cut off")) : catalog.change(...all);
    const by = { org: await keyOf(foyer, org), actor: { kind: "operator" } };
    const cutOff = finishFullSync(
      { db, catalog: { ...catalog, change } },
      by,
      (await org.get(run.path)).id,
      250,
    );
    await expect(cutOff).rejects.toThrow("Cut off");
    expect(await org.get(run.path)).toMatchObject({ state: "removing", removed: { space: 100 } });

    await org.sync(space("s99"));
    const answers = [...(await Promise.all([run.finish(0), run.finish(0)])), await run.finish(0)];
    expect(answers.map((removed) => removed.space)).toEqual([249, 249, 249]);
    expect(idsOf(await org.get("/admin/spaces"))).toEqual(["open", "s99"]);
    expect((await org.get("/admin/audit?action=sync.finished")).items).toHaveLength(1);
  });
});
