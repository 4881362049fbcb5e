import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { EVENTS } from "../../src/import/kinds.ts";
import type { DateOrder } from "../../src/import/times.ts";
import { read } from "./files.ts";

beforeAll(() => void vi.stubEnv("TZ", "America/Los_Angeles"));
afterAll(() => void vi.unstubAllEnvs());

async function timesOf(cells: string[], dateOrder?: DateOrder): Promise<unknown[]> {
  const content = ["at;type;page;user", ...cells.map((at) => `${at};view;p;u`)].join("\n");
  return (await read(EVENTS, content, { dateOrder })).bodies.map(({ at }) => at);
}

test.each([
  "2024-03-14 21:30",
  "2024-03-14T21:30:00",
  "2024-03-14 21:30:00.000000+00",
  "2024-03-15T03:00:00+05:30",
  "2024-03-14 14:30:00 -0700",
  "2024/03/14 21:30:00 UTC",
  "20240314T213000Z",
  "14.03.2024 21:30",
  "14/03/2024 21:30:00",
  "3/14/24 9:30 PM",
  "3/14/2024, 9:30:00\u202fpm",
  "14-MAR-2024 21:30",
  "March 14th, 2024 at 9:30 PM",
  "Thu, 14 Mar 2024 21:30:00 GMT",
  "1710451800",
  "1710451800000",
])("%s is read whatever the machine's zone", async (cell) => {
  expect(await timesOf([cell])).toEqual(["2024-03-14T21:30:00.000Z"]);
});

test.each([
  "2024-02-30T10:00:00Z",
  "31/02/2024",
  "2024-03-14 25:00",
  "2024-03-14 10:00 CST",
  "10:00",
  "45365",
])("%s is refused", async (cell) => {
  await expect(timesOf([cell])).rejects.toThrow(`line 2, column at: "${cell}" is not a valid time`);
});

test("an ambiguous date stops the import until an option settles it", async () => {
  await expect(timesOf(["04/04/2024", "03/04/2024"])).rejects.toThrow(/line 3.*"03\/04\/2024".*--date-order/);
  expect(await timesOf(["03/04/2024"], "day-first")).toEqual(["2024-04-03T00:00:00.000Z"]);
  expect(await timesOf(["03/04/2024"], "month-first")).toEqual(["2024-03-04T00:00:00.000Z"]);
});

test("a later row settles the order", async () => {
  expect((await timesOf(["03/04/2024", "25/04/2024"]))[0]).toBe("2024-04-03T00:00:00.000Z");
  expect((await timesOf(["03/04/2024", "04/25/2024"]))[0]).toBe("2024-03-04T00:00:00.000Z");
});

test("a file may not use both orders", async () => {
  await expect(timesOf(["25/04/2024", "04/25/2024"])).rejects.toThrow(/line 3.*is not day-first/);
});
