import * as fc from "fast-check";
import { expect, test } from "vitest";
import { type Cells, panelOf } from "../../src/home/team-cells.ts";
import { DAY } from "../../src/platform/clock.ts";
import type { Org } from "../support/client.ts";
import { NOW, useFoyer } from "../support/foyer.ts";
import { CROWD, event, group, page, range, user, views } from "../support/records.ts";
import { rowsOf } from "./support.ts";

// The boss wants to know whether Ann read `tell`, and can make any group and join it.

const foyer = useFoyer();
const team = (id: string, people: string[]) =>
  group(
    id,
    ["boss", ...people].map((person) => `user:${person}`),
  );
const FIVE = CROWD.slice(0, 5);

/** Twenty colleagues and Ann read `common`. Two of them and Ann read `tell`, so she decides whether a team lists it. */
async function withReading(...records: object[]) {
  const org = await foyer.organisation(user("boss", { admin: true }), page("common"), page("tell"), records);
  await org.report(
    views("common", 20, NOW),
    views("tell", 2, NOW),
    ["common", "tell"].map((id) => event("view", id, "ann", NOW)),
  );
  await org.refresh();
  return org;
}

async function readersIn(org: Org, id: string) {
  const { items } = await org.as("boss").get(`/home?group=${id}`);
  return Object.fromEntries(items.map(({ id, why }) => [id, why.viewers]));
}

test("a second team with one reader more has the same list, even when idle accounts pad it", async () => {
  const idle = ["bob", "cy", "author"];
  const org = await withReading(
    team("without", [...FIVE, ...idle]),
    team("with", [...FIVE, ...idle, "ann", ...CROWD.slice(40)]),
  );
  expect(await readersIn(org, "without")).toEqual({ common: 5 });
  expect(await readersIn(org, "with")).toEqual({ common: 5 });
});

test.for([
  ["another team lacks her", (org) => org.sync(team("other", [...CROWD.slice(0, 8), "bob"])), "other", 6],
  ["she leaves", (org) => org.sync(team("team", [...CROWD.slice(0, 8), "bob"])), "team", 6],
  ["she is marked as a bot", (org) => org.sync(user("ann", { bot: true })), "team", 5],
  ["she is erased", (org) => org.delete("/users/ann"), "team", 5],
])("when %s, at least two more readers go with her", async ([, change, id, common]) => {
  const org = await withReading(team("team", [...CROWD.slice(0, 8), "ann", "bob"]));
  expect(await readersIn(org, "team")).toEqual({ common: 9, tell: 3 });
  await change(org);
  await org.refresh();
  expect(await readersIn(org, id)).toEqual({ common });
});

test("a team of everyone else is three readers short of the organisation's list", async () => {
  const org = await withReading(team("others", CROWD));
  expect((await readersIn(org, "others")).common).toBe(21 - 3);
});

test("a newcomer counts from the next week's reading on, and never for the days already shown", async () => {
  const org = await withReading(team("team", [...FIVE, "bob", "cy"]), page("later"));
  expect(await readersIn(org, "team")).toEqual({ common: 5 });
  await org.sync(team("team", [...FIVE, "bob", "cy", "ann"]));
  foyer.now += 5 * DAY;
  await org.report(views("later", 2, foyer.now), event("view", "later", "ann", foyer.now));
  await org.refresh();
  expect(await readersIn(org, "team")).toEqual({ later: 3, common: 5 });
});

test("the reach of a group made around her is the same whatever she read", async () => {
  const seen = [];
  for (const read of [["common"], ["common", "tell"]]) {
    const org = await foyer.organisation(
      user("boss", { admin: true }),
      page("common"),
      page("tell"),
      team("around", ["ann", "bob", "cy", "author"]),
    );
    await org.report(read.map((id) => event("view", id, "ann", NOW)));
    await org.refresh();
    seen.push([await rowsOf(org.as("boss"), "groups"), await readersIn(org, "around")]);
  }
  expect(seen[0]).toMatchObject([[{ id: "around" }], {}]);
  expect(seen[1]).toEqual(seen[0]);
});

test("whatever teams are asked for, each counts only members, and no reader can be told from two others", async () => {
  const people = range(24, "p");
  const readers = new Set(people.slice(0, 18));
  await fc.assert(
    fc.property(fc.array(fc.subarray(people, { minLength: 5 }), { maxLength: 12, size: "max" }), (teams) => {
      const cells: Cells = [];
      const panels = teams.map((members) => panelOf(cells, new Set(members), readers));
      for (const [index, panel] of panels.entries())
        expect(teams[index]).toEqual(expect.arrayContaining(panel));
      const alike = Map.groupBy([...readers], (person) =>
        panels.map((panel) => panel.includes(person)).join(),
      );
      for (const { length } of alike.values()) expect(length).toBeGreaterThanOrEqual(3);
    }),
    { seed: 7, numRuns: 300 },
  );
});

test("teams that nest or lie side by side are counted in full", () => {
  const people = range(30, "p");
  const cells: Cells = [];
  for (const members of [
    people.slice(0, 15),
    people.slice(0, 5),
    people.slice(5, 12),
    people.slice(15, 25),
    people.slice(0, 25),
  ])
    expect(new Set(panelOf(cells, new Set(members), new Set(people)))).toEqual(new Set(members));
});

test("a team of every reader is three short however often it is asked for", () => {
  const everyone = new Set(range(20, "p"));
  const cells: Cells = [];
  const [first, again] = [1, 2].map(() => panelOf(cells, everyone, everyone));
  expect(first).toHaveLength(17);
  expect(again).toEqual(first);
});
