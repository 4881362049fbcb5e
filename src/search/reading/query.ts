import { unavailable } from "../../platform/problem.ts";
import { type Field, IMPACT_BITS } from "../terms.ts";
import { isFunctionWord } from "../text/english.ts";
import { type Word, wordsOf } from "../text/words.ts";
import type { Document, IndexCopy } from "./index-copy.ts";
import type { IndexLoader } from "./index-loader.ts";
import type { Admits, Clause } from "./ranking.ts";
import { admitsOf, firstVisible, type Scope } from "./scope.ts";
import type { Term, Vocabulary } from "./vocabulary.ts";

/** Later words of a longer query are ignored. */
const MAX_WORDS = 64;
/** Of the words that nothing has, as looking for corrections is the dear part. */
const MAX_CORRECTED = 8;
/** Only a bulk load replaces the copy of the index faster than a query can use it. */
const MAX_ATTEMPTS = 5;

/** What a match is worth, beside 1 for the word as it was typed. */
const WORTH = {
  otherForm: 0.9,
  otherScript: 0.9,
  beginning: 0.75,
  correction: 0.6,
  part: 0.5,
  functionWord: 0.3,
};
/** When the word is there as typed, it is probably not meant as a spelling from the other script. */
const RIVALLED_SCRIPT = { minFit: 0.6, worth: 0.7 };

export interface Query {
  index: IndexCopy;
  admits: Admits;
  clauses: Clause[];
  /** The hashes of the words to highlight. */
  matches: Set<number>;
}

export interface QueryText {
  text: string;
  field: Field;
  /** The last word may be unfinished. */
  typing?: boolean;
}

/** One word of the query, and the terms that may stand for it. */
interface Reading {
  word: Word;
  isGrammar: boolean;
  /** Documents that have a form of it. */
  count: number;
  /** Its forms come first, and then the stand-ins. */
  terms: Term[];
  forms: number;
  worths: number[];
}

/** BM25's inverse document frequency. */
function rarity(count: number, total: number): number {
  return Math.log(1 + (Math.max(total - count, 0) + 0.5) / (count + 0.5));
}

function offer(reading: Reading, terms: Term[], worth: number): void {
  for (const term of terms) {
    reading.terms.push(term);
    reading.worths.push(worth);
  }
}

function readingOf(vocabulary: Vocabulary, word: Word, isUnfinished: boolean): Reading {
  const { terms = [], count = 0 } = vocabulary.familyOf(word.text) ?? {};
  const worths = terms.map((term): number => (term.word === word.text ? 1 : WORTH.otherForm));
  const reading = {
    word,
    isGrammar: isFunctionWord(word.text),
    count,
    terms: terms.slice(),
    forms: terms.length,
    worths,
  };
  if (isUnfinished) offer(reading, vocabulary.startingWith(word.text), WORTH.beginning);
  return reading;
}

function offerStandIns(vocabulary: Vocabulary, reading: Reading, isFound: boolean): void {
  const { text, aliases } = reading.word;
  for (const [term, fit] of vocabulary.inOtherScript(text)) {
    if (!isFound) offer(reading, [term], WORTH.otherScript * fit);
    else if (fit >= RIVALLED_SCRIPT.minFit) offer(reading, [term], RIVALLED_SCRIPT.worth * fit);
  }
  // The parts of `ERR_42` would find `ERR_43`.
  if (!isFound && !/\d/.test(text))
    offer(
      reading,
      aliases.flatMap((alias) => vocabulary.termOf(alias) ?? []),
      WORTH.part,
    );
}

function clauseOf(
  { terms, worths, forms, count, isGrammar }: Reading,
  total: number,
  hasSubject: boolean,
): Clause {
  // Stand-ins share one rarity, or an odd word would beat the likely one for being odd.
  let bestWorth = 0;
  let sharedCount = count;
  for (let place = forms; place < terms.length; place++)
    bestWorth = Math.max(bestWorth, worths[place] as number);
  for (let place = forms; place < terms.length; place++)
    if ((worths[place] as number) >= 0.9 * bestWorth)
      sharedCount = Math.max(sharedCount, (terms[place] as Term).count);
  const scale = isGrammar ? WORTH.functionWord : 1;
  const [ofForms, ofStandIns] = [scale * rarity(count, total), scale * rarity(sharedCount, total)];
  return {
    lists: terms.map(({ postings }, place) => ({
      postings: postings as number[],
      weight: (worths[place] as number) * (place < forms ? ofForms : ofStandIns),
    })),
    optional: hasSubject && isGrammar,
  };
}

function firstAdmitted(
  { documents }: IndexCopy,
  admits: Admits,
  lists: number[][],
  count: number,
): Document[] {
  const admitted: Document[] = [];
  for (const postings of lists) {
    for (const posting of postings) {
      const slot = posting >> IMPACT_BITS;
      if (admits(slot) && admitted.push(documents[slot] as Document) === count) return admitted;
    }
  }
  return admitted;
}

function termsOf(readings: Reading[]): Term[] {
  const all: Term[] = [];
  for (const { terms } of readings) for (const term of terms) all.push(term);
  return all;
}

async function tryQuery(
  loader: IndexLoader,
  scope: Scope,
  { text, field, typing }: QueryText,
): Promise<Query | undefined> {
  const index = await loader.at(scope.organisation.versions.search);
  const vocabulary = index.vocabularies[field];
  const admits = admitsOf(index, scope);
  const readings: Reading[] = [];
  for (const word of wordsOf(text)) {
    if (readings.length < MAX_WORDS && !readings.some((earlier) => earlier.word.text === word.text))
      readings.push(readingOf(vocabulary, word, typing === true && word.end === text.length));
  }

  // Only what the scope has may switch corrections off, or they would tell of hidden words.
  if (!(await loader.hold(index, termsOf(readings)))) return undefined;
  const visible = await Promise.all(
    readings.map(({ isGrammar, terms }) => {
      if (isGrammar) return undefined;
      const lists = terms.map(({ postings }) => postings as number[]);
      return firstVisible(scope, 1, (count) => firstAdmitted(index, admits, lists, count));
    }),
  );
  let corrected = 0;
  for (const [place, reading] of readings.entries()) {
    const isFound = visible[place]?.length !== 0;
    offerStandIns(vocabulary, reading, isFound);
    if (!isFound && corrected++ < MAX_CORRECTED)
      offer(reading, vocabulary.correctionsOf(reading.word.text), WORTH.correction);
  }

  if (!(await loader.hold(index, termsOf(readings)))) return undefined;
  const hasSubject = readings.some(({ isGrammar }) => !isGrammar);
  const matches = new Set<number>();
  for (const { terms, isGrammar } of readings)
    if (!(hasSubject && isGrammar)) for (const { hash } of terms) matches.add(hash);
  return {
    index,
    admits,
    matches,
    clauses: readings.map((reading) => clauseOf(reading, index.size, hasSubject)),
  };
}

/** No character is an operator, so no query is malformed. */
export async function prepareQuery(loader: IndexLoader, scope: Scope, text: QueryText): Promise<Query> {
  for (let attempt = 0; attempt < MAX_ATTEMPTS; attempt++) {
    const query = await tryQuery(loader, scope, text);
    if (query) return query;
  }
  throw unavailable("search index");
}
