import { expect, test } from "vitest";
import {
  asCases,
  emptyOrganisation,
  firstDuplicates,
  judgeBands,
  postTitles,
  readPairs,
  readSpellings,
  shareFound,
  syncTitles,
} from "../search/real-data.ts";
import { useFoyer } from "../support/foyer.ts";

const foyer = useFoyer();

test("a duplicate's partner is among 5 suggestions 91% of the time", async () => {
  const pairs = readPairs();
  const org = await emptyOrganisation(foyer.url);
  await postTitles(
    org,
    pairs.map(({ existing }) => existing),
  );
  expect(
    await shareFound(org, "/questions/similar?limit=5&title=", asCases(firstDuplicates(pairs))),
  ).toBeGreaterThanOrEqual(0.91);
  expect((await judgeBands(org, pairs.slice(0, 600))).same.precision).toBeGreaterThan(0.7);
}, 300_000);

test("a Roman spelling finds its Hindi word in the top 3 95% of the time", async () => {
  const spellings = readSpellings();
  const org = await emptyOrganisation(foyer.url);
  await syncTitles(
    org,
    spellings.map(([word]) => word),
  );
  const cases = spellings.map(([word, roman]): [string, string] => [roman, word]);
  expect(await shareFound(org, "/search?limit=3&q=", cases)).toBeGreaterThanOrEqual(0.95);
});
