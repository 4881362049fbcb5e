import { seededRandom } from "./support/company.ts";

const VOCABULARY = 100_000;
/** In real text the commonest hundred words are grammar, which is added apart. */
const GRAMMAR_RANKS = 100;
const GRAMMAR = "the a to of in is for how do i what with on and it can my why".split(" ");
const SYLLABLES = [..."bdfgklmnprtvz"].flatMap((consonant) => [..."aeiou"].map((vowel) => consonant + vowel));
const ENDINGS = ["", "", "", "", "", "s", "ing", "ed"];

function wordOfRank(rank: number): string {
  let word = "";
  for (
    let left = (rank * 7919) % SYLLABLES.length ** 3, place = 0;
    place < 3;
    place++, left = Math.floor(left / SYLLABLES.length)
  )
    word += SYLLABLES[left % SYLLABLES.length];
  return word + "nrtk"[rank % 4];
}

export interface MadeUpQuestion {
  title: string;
  body: string;
  answer: string | null;
  /** The title's words without the grammar. */
  subject: string[];
}

/** Made-up words at the frequencies of Zipf's law. The same number always gives the same question. */
export function questionOf(number: number): MadeUpQuestion {
  const random = seededRandom(number + 1);
  // The first values of neighbouring seeds are alike.
  for (let turn = 0; turn < 8; turn++) random();
  const pick = <Value>(values: Value[]): Value => values[Math.floor(random() * values.length)] as Value;
  const word = (): string =>
    wordOfRank(Math.floor(GRAMMAR_RANKS * (VOCABULARY / GRAMMAR_RANKS) ** random())) + pick(ENDINGS);
  const subject = Array.from({ length: 4 + Math.floor(random() * 4) }, word);
  const prose = (): string =>
    Array.from({ length: 20 + Math.floor(random() * 50) }, () => {
      const kind = random();
      return kind < 0.45 ? pick(GRAMMAR) : kind < 0.6 ? pick(subject) : word();
    }).join(" ");
  const title = subject.map((part) => (random() < 0.7 ? `${pick(GRAMMAR)} ${part}` : part)).join(" ");
  return { subject, title: `${title}?`, body: prose(), answer: random() < 0.7 ? prose() : null };
}

export const QUERY_KINDS = ["search", "suggestions", "similar"] as const;
export type QueryKind = (typeof QUERY_KINDS)[number];

/** What someone who has the question in mind would type. One search in ten has a typo. */
export function queryFor(kind: QueryKind, number: number): string {
  const { title, subject } = questionOf(number);
  if (kind === "similar")
    return title.replace(subject[1] as string, wordOfRank(GRAMMAR_RANKS + (number % 5000)));
  const words = subject.slice(0, 2 + (number % 3)).join(" ");
  if (kind === "suggestions") return words.slice(0, -3);
  return number % 10 === 0 ? words.slice(0, 3) + words.slice(4) : words;
}
