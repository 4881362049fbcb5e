import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "csv-parse/sync";
import { inParallel } from "../../bench/support/background.ts";
import { QA_CAST } from "../qa/support.ts";
import { newOrganisation, type Org } from "../support/client.ts";
import { CAST, page } from "../support/records.ts";

// The measurements on public data, through the HTTP API. The data tests and the benchmark share them.

export interface Pair {
  asked: string;
  existing: string;
  duplicate: string;
}

function readData(name: string): Buffer {
  const folder = process.env.FOYER_TEST_DATA;
  if (!folder) throw new Error(`Set FOYER_TEST_DATA to the folder that holds ${name}.`);
  return readFileSync(join(folder, name));
}

export const readPairs = (): Pair[] => parse(readData("question-pairs.csv"), { columns: true }) as Pair[];

export const readSpellings = (): [hindi: string, roman: string][] =>
  parse(readData("hindi-roman.tsv"), { delimiter: "\t" }) as [string, string][];

export const firstDuplicates = (pairs: Pair[]): Pair[] =>
  pairs.filter(({ duplicate }) => duplicate === "1").slice(0, 1000);

export async function emptyOrganisation(url: string): Promise<Org> {
  const org = await newOrganisation(url);
  await org.sync(CAST, QA_CAST);
  return org;
}

export async function postTitles(org: Org, titles: string[]): Promise<void> {
  // A few titles of the data are longer than a title may be.
  await inParallel(4, new Set(titles), (title) =>
    org.as("ann").post("/questions", { title: cut(title), space: "help" }),
  );
  await org.refresh();
}

/** Much quicker than asking, and search treats both alike. */
export async function syncTitles(org: Org, titles: string[]): Promise<void> {
  await org.sync(
    [...new Set(titles)].map((title) =>
      page(Buffer.from(title).toString("base64url").slice(0, 100) + title.length, { title }),
    ),
  );
  await org.refresh();
}

export const cut = (title: string): string => title.slice(0, 255);

/** The share of queries whose list holds the wanted title. */
export async function shareFound(
  org: Org,
  path: string,
  cases: [query: string, wanted: string][],
): Promise<number> {
  let found = 0;
  await inParallel(4, cases, async ([query, wanted]) => {
    const { items } = await org.as("cy").get(path + encodeURIComponent(query));
    if (items.some(({ title }: { title: string }) => cut(title) === cut(wanted))) found++;
  });
  return found / cases.length;
}

export const asCases = (pairs: Pair[]): [string, string][] =>
  pairs.map(({ asked, existing }) => [asked, existing]);

/** How the labels judge the pairs that get one of the bands. */
export async function judgeBands(org: Org, pairs: Pair[]) {
  const judged: { band: string | undefined; isDuplicate: boolean }[] = [];
  await inParallel(4, pairs, async ({ asked, existing, duplicate }) => {
    const { items } = await org.as("cy").get(`/questions/similar?title=${encodeURIComponent(asked)}`);
    const band = items.find(({ title }: { title: string }) => title === cut(existing))?.band;
    judged.push({ band, isDuplicate: duplicate === "1" });
  });
  const judge = (...bands: string[]) => {
    const banded = judged.filter(({ band }) => band && bands.includes(band));
    const right = banded.filter(({ isDuplicate }) => isDuplicate).length;
    return {
      precision: right / banded.length,
      recall: right / judged.filter(({ isDuplicate }) => isDuplicate).length,
    };
  };
  return { same: judge("same"), sameOrReview: judge("same", "review") };
}
