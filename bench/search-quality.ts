import {
  asCases,
  emptyOrganisation,
  firstDuplicates,
  judgeBands,
  postTitles,
  readPairs,
  readSpellings,
  shareFound,
} from "../test/search/real-data.ts";
import { startInstallation } from "./support/processes.ts";
import { report } from "./support/report.ts";

const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;

/** With FOYER_MODEL set, the service that it starts uses the model. */
export async function benchSearchQuality(): Promise<void> {
  const pairs = readPairs();
  const spellings = readSpellings();
  const foyer = await startInstallation("servers");
  try {
    const english = await emptyOrganisation(foyer.url);
    await postTitles(
      english,
      pairs.map(({ existing }) => existing),
    );
    const duplicates = asCases(firstDuplicates(pairs));
    const found = await shareFound(english, "/questions/similar?limit=5&title=", duplicates);
    report(
      "duplicates among 5 suggestions",
      100 * found,
      { atLeast: process.env.FOYER_MODEL ? 96 : 91 },
      "%",
    );
    for (const [band, { precision, recall }] of Object.entries(
      await judgeBands(english, pairs.slice(0, 2500)),
    ))
      console.log(`  ${band}: precision ${percent(precision)}, recall ${percent(recall)}`);

    const hindi = await emptyOrganisation(foyer.url);
    const words = spellings.map(([word]) => word);
    await postTitles(hindi, words);
    const byRoman = spellings.map(([word, roman]): [string, string] => [roman, word]);
    report(
      "Hindi words in the top 3",
      100 * (await shareFound(hindi, "/search?limit=3&q=", byRoman)),
      { atLeast: 95 },
      "%",
    );
    console.log(
      `  as similar questions: ${percent(await shareFound(hindi, "/questions/similar?limit=3&title=", byRoman))}`,
    );

    const roman = await emptyOrganisation(foyer.url);
    const oneEach = [...new Map(spellings)];
    await postTitles(
      roman,
      oneEach.map(([, spelling]) => spelling),
    );
    console.log(`  the other way round: ${percent(await shareFound(roman, "/search?limit=3&q=", oneEach))}`);

    const searchEnglish = () => shareFound(english, "/search?limit=5&q=", duplicates);
    const alone = await searchEnglish();
    await postTitles(english, words);
    console.log(
      `  English search, top 5: ${percent(alone)} alone, ${percent(await searchEnglish())} beside the Hindi titles`,
    );
  } finally {
    await foyer.stop();
  }
}
