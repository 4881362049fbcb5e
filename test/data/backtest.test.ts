import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ON_SERVERS } from "../support/environment.ts";
import { runFoyer } from "../support/program.ts";

const DATA = process.env.FOYER_TEST_DATA;
if (!DATA) throw new Error("Set FOYER_TEST_DATA to the folder that holds deskdrop/visits.csv.");
const pathOf = (name: string) => join(DATA, "deskdrop", `${name}.csv`);

// A backtest uses no server, so once is enough. docs/ranking.md has the command for all the visits.
test.skipIf(ON_SERVERS)(
  "the default settings reach an nDCG@20 of 0.55 on a month of real visits",
  async () => {
    const folder = await mkdtemp(join(tmpdir(), "foyer-test-"));
    onTestFinished(() => rm(folder, { recursive: true }));
    const [header, ...rows] = (await readFile(pathOf("visits"), "utf8")).trim().split("\n");
    const september = rows.filter((row) => row.startsWith("2016-09"));
    const visits = join(folder, "visits.csv");
    await writeFile(visits, [header, ...september].join("\n"));

    const { stdout, stderr } = await runFoyer([
      "backtest",
      "--pages",
      pathOf("pages"),
      "--events",
      pathOf("events"),
      "--visits",
      visits,
    ]);
    const lists = stdout.split("\n").map((line) => JSON.parse(line));
    expect(lists.map(({ at, user }) => `${at},${user}`)).toEqual(september);
    expect(lists.filter(({ pages }) => new Set(pages).size !== 20)).toEqual([]);
    expect(Number(/nDCG@20 is ([\d.]+)/.exec(stderr)?.[1]), stderr).toBeGreaterThanOrEqual(0.55);
  },
);
