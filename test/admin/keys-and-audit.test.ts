import { parse } from "csv-parse/sync";
import { describe, expect, test } from "vitest";
import { DAY } from "../../src/platform/clock.ts";
import { client } from "../support/client.ts";
import { ROOT_KEY } from "../support/environment.ts";
import { useFoyer } from "../support/foyer.ts";
import { event, group, page, range, space, user } from "../support/records.ts";
import { BOSS, grant, logOf } from "./support.ts";

const foyer = useFoyer();

async function keyFor(org, scopes: string[], more = {}) {
  const { id, secret } = await org.as("boss").post("/admin/keys", { name: "Robot", scopes, ...more });
  return { id, secret, ...client(foyer.url, secret) };
}

describe("keys", () => {
  test("a key does the work of its scopes, and creating people takes the scope sync", async () => {
    const org = await foyer.organisation(BOSS);
    const report = { events: [event("view", "p", "newcomer")] };
    const events = await keyFor(org, ["events"]);
    await events.post("/events", report);
    expect((await events.send("POST", "/events", { ...report, createMissing: true })).status).toBe(403);
    expect((await org.send("GET", "/admin/users/newcomer")).status).toBe(404);
    await (await keyFor(org, ["events", "sync"])).post("/events", { ...report, createMissing: true });
    expect((await org.send("GET", "/admin/users/newcomer")).status).toBe(200);
  });

  test("only the operator makes a key that reaches a token or acts as a person", async () => {
    const org = await foyer.organisation(BOSS);
    expect((await org.send("POST", "/admin/keys", { name: "All", scopes: ["full"] })).status).toBe(400);
    const widest = await keyFor(org, ["sync", "events", "scim", "analytics"]);
    for (const caller of [widest, await org.withToken("boss")]) {
      expect((await caller.send("POST", "/tokens", { user: "ann" })).status).toBe(403);
    }
    expect((await client(foyer.url, widest.secret, { "foyer-user": "ann" }).send("GET", "/me")).status).toBe(
      403,
    );

    const { id, secret } = await client(foyer.url, ROOT_KEY).post(`/orgs/${org.id}/keys`, { name: "Second" });
    expect(await client(foyer.url, secret, { "foyer-user": "ann" }).get("/me")).toMatchObject({ id: "ann" });
    expect(await logOf(org, `target=${id}`)).toMatchObject([
      { action: "key.created", actor: { kind: "operator" } },
    ]);
  });

  test("revoking the API key ends the tokens that it made", async () => {
    const org = await foyer.organisation(BOSS);
    const ann = await org.withToken("ann");
    await ann.get("/me");
    const [{ id }] = (await org.get("/admin/keys")).items;
    await org.as("boss").delete(`/admin/keys/${id}`);
    expect((await ann.send("GET", "/me")).status).toBe(401);
  });

  test("a revoked or expired key is refused on its next request, and no secret is shown twice", async () => {
    const org = await foyer.organisation(BOSS);
    const revoked = await keyFor(org, ["sync"]);
    const expiring = await keyFor(org, ["sync"], { expiresInDays: 1 });
    const statuses = () =>
      Promise.all(
        [revoked, expiring].map(async (key) => (await key.send("PUT", "/users/x", { name: "X" })).status),
      );
    expect(await statuses()).toEqual([200, 200]);
    expect((await (await foyer.organisation()).send("DELETE", `/admin/keys/${revoked.id}`)).status).toBe(404);
    await org.as("boss").delete(`/admin/keys/${revoked.id}`);
    expect(await statuses()).toEqual([401, 200]);
    foyer.now += DAY;
    expect(await statuses()).toEqual([401, 401]);
    expect(JSON.stringify([await org.get("/admin/keys"), await logOf(org)])).not.toContain("foyer_key");
    expect(await logOf(org, `actor=${revoked.id}`)).toMatchObject([
      { action: "user.created", actor: { name: "Robot" } },
    ]);
  });
});

describe("the audit log", () => {
  test("it holds who changed what, before and after, from a sync too", async () => {
    const org = await foyer.organisation(BOSS, group("g", ["user:ann", "user:bob"]), page("p"));
    const start = (await logOf(org)).length;
    await org.sync(
      user("ann", { admin: true }),
      group("g", ["user:bob", "user:cy"]),
      space("open", ["group:g"]),
      page("p", { restrictedTo: ["user:bob"] }),
    );
    await org.as("ann").patch("/admin/settings", { ranking: { likeWeight: 4, viewerWeight: 1 } });
    await org.delete("/pages/p");

    const key = { kind: "key", name: "API key" };
    expect((await logOf(org)).slice(start)).toMatchObject([
      {
        actor: key,
        action: "user.changed",
        target: { id: "ann" },
        before: { admin: false },
        after: { admin: true },
      },
      { action: "group.members_changed", before: { members: ["user:ann"] }, after: { members: ["user:cy"] } },
      {
        action: "space.changed",
        before: { grants: [grant("everyone")] },
        after: { grants: [grant("group:g")] },
      },
      { action: "page.changed", before: { restrictedTo: null }, after: { restrictedTo: ["user:bob"] } },
      {
        actor: { kind: "person", id: "ann", name: "Name of ann", key: "API key" },
        action: "settings.changed",
        before: { "ranking.likeWeight": 3 },
        after: { "ranking.likeWeight": 4 },
      },
      { action: "page.deleted", target: { id: "p", name: null } },
    ]);
    expect(JSON.stringify(await logOf(org))).not.toContain("Title of");
  });

  test("plain pages, new titles, repeats and refused syncs leave no entry", async () => {
    const org = await foyer.organisation(BOSS);
    const before = await logOf(org);
    await org.sync(page("p"), page("child", { parent: "p" }), BOSS, space("open"));
    await org.sync(page("p", { title: "Renamed" }));
    const refused = await org.send("POST", "/sync", {
      records: [user("ann", { admin: true }), page("p", { parent: "child" })],
    });
    expect(refused.status).toBe(400);
    expect(await logOf(org)).toEqual(before);
  });

  test("it is filtered by action and by time", async () => {
    const org = await foyer.organisation(BOSS);
    const [{ at }] = await logOf(org, "action=space.created");
    expect(await logOf(org, "action=space.deleted")).toEqual([]);
    expect(await logOf(org, `action=space&from=${at}&to=${at.slice(0, 10)}`)).toHaveLength(1);
    expect(await logOf(org, `action=space&to=${new Date(Date.parse(at) - 1).toISOString()}`)).toEqual([]);
    expect(await logOf(org, `from=${new Date(Date.parse(at) + DAY).toISOString().slice(0, 10)}`)).toEqual([]);
    expect((await org.send("GET", "/admin/audit?from=yesterday")).body.detail).toMatch(/^from: /);
  });

  test("the export holds every matching entry once, and cells that begin like a formula stay text", async () => {
    const formulas = ["=1+1", "+1", "-1", "@SUM(A1)"];
    const named = [...formulas, 'Zoë, "Z"\nsecond line'].map((name, index) => user(`odd-${index}`, { name }));
    const org = await foyer.organisation(
      range(1200, "many-").map((id) => user(id)),
      named,
    );
    const { body, headers } = await org.send("GET", "/admin/audit/export?action=user");
    expect(headers.get("content-disposition")).toContain("attachment");
    const rows = parse(body, { columns: true, bom: true });
    expect(rows.map((row) => row["target.id"]).sort()).toEqual(
      (await org.all("/admin/users")).map(({ id }) => id).sort(),
    );
    expect(
      rows
        .slice(0, 5)
        .reverse()
        .map((row) => row["target.name"]),
    ).toEqual([...formulas.map((text) => `'${text}`), named[4].name]);
    expect(JSON.parse(rows[0].after)).toMatchObject({ admin: false, active: true });
    expect((await org.send("GET", "/admin/audit/export?action=none")).body).toContain("target.id");
  });
});

test("the audit log refuses a time that the database cannot hold, and names the field", async () => {
  const org = await foyer.organisation();
  for (const time of ["0000-01-01", "9999-12-31T23:59:59-23:59"]) {
    const { status, body } = await org.send("GET", `/admin/audit?to=${time}`);
    expect([status, body.errors[0].field]).toEqual([400, "to"]);
  }
});
