import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { expect, test } from "vitest";
import { DAY } from "../../src/platform/clock.ts";
import { countable, dayOf, expectedReports, measure, rowsOf } from "../analytics/support.ts";
import { client, newOrganisation } from "../support/client.ts";
import { ROOT_KEY } from "../support/environment.ts";
import { useFoyer } from "../support/foyer.ts";
import { runFoyer } from "../support/program.ts";
import { space } from "../support/records.ts";

const DATA = process.env.FOYER_TEST_DATA;
if (!DATA) throw new Error("Set FOYER_TEST_DATA to the folder that holds deskdrop/pages.csv and events.csv.");
const pathOf = (name: string) => join(DATA, "deskdrop", `${name}.csv`);

const foyer = useFoyer({}, { clock: Date.now });

test("reports and views equal a brute-force count, before and after a replay", async () => {
  const [pages, log] = ["pages", "events"].map((name) =>
    parse(readFileSync(pathOf(name)), { columns: true }),
  );
  const pageById = new Map(pages.map((page) => [page.id, page]));
  const events = countable(
    log.filter(({ page }) => pageById.has(page)).map((row) => ({ ...row, at: Date.parse(row.at) })),
  );
  const days = events.map(({ at }) => dayOf(at)).sort();
  const [from, to] = [days[0], days.at(-1)];

  const reports = expectedReports(events, from, to);
  const isStale = ({ id }) => Date.parse(pageById.get(id).created_at) < Date.parse(to) - 180 * DAY;
  const expected = {
    ...reports,
    "stale-pages": reports["top-pages"].filter(isStale).map(({ id, readers }) => ({ id, readers })),
  };
  const views = {
    "concat(day, page) AS key, views, readers, likes, comments FROM page_daily": ({ at, page }) =>
      dayOf(at) + page,
    "concat(toDate(hour), 'T', leftPad(toString(toHour(hour)), 2, '0'), space) AS key, views, readers, likes, comments FROM space_hourly":
      ({ at, page }) => new Date(at).toISOString().slice(0, 13) + pageById.get(page).space,
  };

  const org = await newOrganisation(foyer.url);
  for (const kind of ["pages", "events"]) {
    const { exitCode, stderr } = await runFoyer(["import", kind, pathOf(kind)], {
      FOYER_URL: foyer.url,
      FOYER_API_KEY: org.apiKey,
    });
    expect(exitCode, stderr).toBe(0);
  }
  await org.sync([...new Set(pages.map((page) => page.space))].map((id) => space(id)));
  const operator = client(foyer.url, ROOT_KEY);

  async function select(columns: string) {
    const { output } = await operator.post("/sql", { query: `SELECT ${columns}`, format: "json" });
    return Object.fromEntries(
      output
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line))
        .map(({ key, ...row }) => [key, row]),
    );
  }
  const tabulate = (keyOf, count) =>
    Object.fromEntries([...Map.groupBy(events, keyOf)].map(([key, own]) => [key, count(own)]));

  async function check() {
    await org.refresh();
    for (const [name, rows] of Object.entries(expected)) {
      expect(rows.length, name).toBeGreaterThan(3);
      expect(await rowsOf(org, name, `from=${from}&to=${to}&limit=10000`), name).toMatchObject(rows);
    }
    for (const [columns, keyOf] of Object.entries(views))
      expect(await select(columns)).toEqual(tabulate(keyOf, measure));
    expect(await select("month AS key, readers, active_people FROM people_monthly")).toEqual(
      tabulate(
        ({ at }) => `${dayOf(at).slice(0, 7)}-01`,
        (own) => ({
          readers: measure(own).readers,
          active_people: new Set(own.map(({ user }) => user)).size,
        }),
      ),
    );
  }
  await check();
  expect((await operator.post("/stream/replay")).messages).toBeGreaterThan(0);
  await check();
});
