import { sql } from "kysely";
import { expect, test, vi } from "vitest";
import { openReports } from "../../src/analytics/reports/reports.ts";
import { migrateDatabase } from "../../src/platform/database/migrate.ts";
import { migrateWarehouse } from "../../src/platform/warehouse/migrate.ts";
import { edit } from "../admin/support.ts";
import { NOW, useFoyer } from "../support/foyer.ts";
import { keyOf } from "../support/inside.ts";
import { CROWD, group, page, range, space, user, views } from "../support/records.ts";
import { topIds } from "./support.ts";

const foyer = useFoyer();
const CLOSED = { restrictedTo: ["group:team"] };
const OPEN = { restrictedTo: ["everyone"] };

/** The boss is not in the team. */
async function organisationWith(pages) {
  const team = CROWD.slice(0, 6).map((person) => `user:${person}`);
  const org = await foyer.organisation([
    user("boss", { admin: true }),
    group("team", team),
    space("team", ["group:team"]),
    page("plain"),
    ...pages,
  ]);
  await org.report(["plain", "it"].flatMap((id) => views(id, 3, NOW)));
  await org.refresh();
  return org;
}

test.for([
  ["it moves into their space", [page("it", { space: "team", ...CLOSED })], [page("it", { space: "open" })]],
  [
    "its closed parent follows it into the space",
    [page("top", { space: "team", ...CLOSED }), page("it", { parent: "top", ...OPEN })],
    [page("top", { space: "open" })],
  ],
  ["its closed parent arrives", [page("it", { parent: "top", ...OPEN })], [page("top", CLOSED)]],
  [
    "it is published with a tighter restriction",
    [page("it", { status: "draft", ...OPEN })],
    [page("it", { status: "current", ...CLOSED })],
  ],
  [
    "it moves below a page that is closed at the same time",
    [page("top", OPEN), page("it", { space: "team" })],
    [page("top", CLOSED), page("it", { space: "open", parent: "top" })],
  ],
])(
  "a page that the caller could never open stays out if, during the report, %s",
  async ([, before, change]) => {
    const org = await organisationWith(before);
    const { warehouse } = foyer.services;
    const { select } = warehouse;
    const spy = vi.spyOn(warehouse, "select").mockImplementation(async (query, parameters) => {
      if (parameters?.spaces && query.includes("title")) {
        spy.mockRestore();
        await org.sync(...change);
        expect(await topIds(org)).toContain("it");
      }
      return select(query, parameters);
    });
    expect(await topIds(org.as("boss"))).toEqual(["plain"]);
    expect(warehouse.select).toBe(select);
  },
);

test.for(["it", "top"])(
  "a page stays out if %s was closed to the caller while their request waited",
  async (closed) => {
    const org = await organisationWith([page("top"), page("it", { parent: "top", ...OPEN })]);
    const entered = await foyer.services.permissions.enter(await keyOf(foyer, org));
    const caller = {
      ...entered,
      viewer: await entered.resident.access.viewer("boss", entered.versions.access),
    };
    async function reported() {
      const { run } = await openReports(foyer.services, caller, { limit: 20 });
      return (await run("top-pages")).map(({ id }) => id);
    }
    expect(await reported()).toEqual(["it", "plain"]);
    await org.sync(page(closed, CLOSED));
    expect(await reported()).toEqual(["plain"]);
  },
);

test("a page stays in the reports when someone named in Foyer's restriction of it is erased", async () => {
  const org = await organisationWith([page("it")]);
  await edit(org.as("boss"), "pages/it", { restrictedInFoyer: ["user:ann", "everyone"] });
  expect(await topIds(org.as("boss"))).toEqual(["it", "plain"]);
  await org.delete("/users/ann");
  expect(await topIds(org.as("boss"))).toEqual(["it", "plain"]);
});

test("a caller who passes thousands of different restrictions sees the pages behind them", async () => {
  const org = await organisationWith([page("it", { restrictedTo: ["everyone", "group:g0"] })]);
  const others = range(3000, "g").map((id) => page(id, { restrictedTo: [`group:${id}`, "everyone"] }));
  for (let from = 0; from < others.length; from += 1000) await org.sync(...others.slice(from, from + 1000));
  expect(await topIds(org.as("boss"))).toEqual(["it", "plain"]);
});

test.for([
  [OPEN, ["it", "plain"]],
  [CLOSED, ["plain"]],
])("an upgrade copies items again, with their restrictions: %j", async ([restriction, expected]) => {
  const org = await organisationWith([page("it", restriction)]);
  await topIds(org);
  const { db, warehouse } = foyer.services;
  const key = await keyOf(foyer, org);
  const copied = () =>
    warehouse.select(
      "SELECT restrictions, version FROM report_items FINAL WHERE org = {key:String} AND ref = 'page:it'",
      { key },
    );

  await foyer.stopWorkers();
  const [{ version }] = await copied();
  await sql`delete from kysely_migration where name like '022-%'`.execute(db);
  for (const statement of [
    "ALTER TABLE report_items DROP COLUMN restrictions",
    "ALTER TABLE migrations DELETE WHERE name LIKE '012-%'",
    "ALTER TABLE catalog_progress DELETE WHERE copy = 'report_items_2'",
  ])
    await warehouse.execute(`${statement} SETTINGS mutations_sync = 2`);
  await warehouse.insert("catalog_progress", ["org", "copy", "version"], [[key, "report_items", version]]);

  await migrateDatabase(db);
  await migrateWarehouse(warehouse);
  expect(await copied()).toEqual([{ restrictions: ["unknown"], version }]);
  await foyer.startWorkers();
  expect(await topIds(org.as("boss"))).toEqual(expected);
  expect(await copied()).toMatchObject([{ version: version + 1 }]);
});
