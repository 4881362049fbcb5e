import { type Field, IMPACT_BITS } from "../terms.ts";
import { isFunctionWord, stemOf } from "../text/english.ts";
import { type Word, wordsOf } from "../text/words.ts";
import type { IndexCopy, Loaded, LoadIndex } from "./index-copy.ts";
import type { Clause } from "./ranking.ts";
import { admitsOf, firstVisible, type Scope } from "./scope.ts";

/** Later words of a longer query are ignored. */
const MAX_WORDS = 64;
/** Of the words that nothing has, as looking for corrections is the dear part. */
const MAX_CORRECTED = 8;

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

export interface Query extends Loaded {
  clauses: Clause[];
  /** The words to highlight. */
  matches: Set<string>;
}

export interface QueryText {
  text: string;
  field: Field;
  /** The last word may be unfinished. */
  typing?: boolean;
}

/** BM25's inverse document frequency. */
export function rarity(count: number, total: number): number {
  return Math.log(1 + (Math.max(total - count, 0) + 0.5) / (count + 0.5));
}

/** Whether the scope has any of the terms. Only this may switch corrections off, or they would tell of hidden words. */
async function isAnyVisible({ index, lists }: Loaded, scope: Scope, terms: string[]): Promise<boolean> {
  const admits = admitsOf(index, scope);
  const found = await firstVisible(index, scope, 1, (count) => {
    const slots: number[] = [];
    for (const term of terms) {
      for (const posting of lists.get(term) ?? []) {
        const slot = posting >> IMPACT_BITS;
        if (index.boosts[slot] && admits(slot) && slots.push(slot) === count) return slots;
      }
    }
    return slots;
  });
  return found.length > 0;
}

/** Words that may stand for the typed one, each with its worth. */
function standIns(
  { vocabulary }: IndexCopy,
  { text, aliases }: Word,
  state: { isFound: boolean; mayCorrect: boolean; isUnfinished: boolean },
): [word: string, worth: number][] {
  const found: [string, number][] = [];
  const add = (words: string[], worth: number): void => {
    for (const word of words) found.push([word, worth]);
  };
  for (const [other, fit] of vocabulary.inOtherScript(text)) {
    if (!state.isFound) add([other], WORTH.otherScript * fit);
    else if (fit >= RIVALLED_SCRIPT.minFit) add([other], RIVALLED_SCRIPT.worth * fit);
  }
  if (state.isUnfinished) add(vocabulary.titleWordsStartingWith(text), WORTH.beginning);
  if (state.mayCorrect) add(vocabulary.correctionsOf(text), WORTH.correction);
  // The parts of `ERR_42` would find `ERR_43`.
  if (!state.isFound && !/\d/.test(text)) add(aliases, WORTH.part);
  return found;
}

function clauseOf(
  { vocabulary, size }: IndexCopy,
  field: Field,
  { text }: Word,
  others: [word: string, worth: number][],
): Map<string, number> {
  const stem = stemOf(text);
  const count = vocabulary.countOfStem(field, stem);
  const scale = isFunctionWord(text) ? WORTH.functionWord : 1;
  const terms = new Map<string, number>();
  const offer = (word: string, weight: number): void => {
    if (vocabulary.count(field, word) > 0 && weight * scale > (terms.get(field + word) ?? 0))
      terms.set(field + word, weight * scale);
  };
  for (const form of vocabulary.formsOf(stem))
    offer(form, rarity(count, size) * (form === text ? 1 : WORTH.otherForm));
  // Stand-ins share one rarity, or an odd word would beat the likely one for being odd.
  const bestWorth = others.reduce((best, [, worth]) => Math.max(best, worth), 0);
  const sharedCount = others.reduce(
    (most, [word, worth]) =>
      worth >= 0.9 * bestWorth ? Math.max(most, vocabulary.count(field, word)) : most,
    count,
  );
  for (const [word, worth] of others) offer(word, rarity(sharedCount, size) * worth);
  return terms;
}

/** No character is an operator, so no query is malformed. */
export async function prepareQuery(
  load: LoadIndex,
  scope: Scope,
  { text, field, typing }: QueryText,
): Promise<Query> {
  const version = scope.organisation.versions.search;
  const typed = wordsOf(text);
  const unfinished = typing && typed.at(-1)?.end === text.length ? typed.at(-1)?.text : undefined;
  const words = [...new Map(typed.map((word) => [word.text, word])).values()].slice(0, MAX_WORDS);
  const hasSubject = words.some((word) => !isFunctionWord(word.text));

  const { index } = await load(version);
  const forms = words.map((word) => [...clauseOf(index, field, word, []).keys()]);
  const withForms = await load(version, forms.flat());
  const areFound = await Promise.all(
    words.map(
      (word, place) => isFunctionWord(word.text) || isAnyVisible(withForms, scope, forms[place] ?? []),
    ),
  );

  let corrected = 0;
  const clauses = words.map((word, place): Clause => {
    const isFound = areFound[place] as boolean;
    const state = {
      isFound,
      mayCorrect: !isFound && corrected++ < MAX_CORRECTED,
      isUnfinished: word.text === unfinished,
    };
    return {
      terms: clauseOf(index, field, word, standIns(index, word, state)),
      optional: hasSubject && isFunctionWord(word.text),
    };
  });
  const termsOf = (some: Clause[]): string[] => some.flatMap(({ terms }) => [...terms.keys()]);
  const loaded = await load(version, termsOf(clauses));
  const matches = new Set(termsOf(clauses.filter(({ optional }) => !optional)).map((term) => term.slice(1)));
  return { index: loaded.index, lists: loaded.lists, clauses, matches };
}
