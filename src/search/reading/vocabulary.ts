import { LRUCache } from "lru-cache";
import { ensure } from "../../platform/collections.ts";
import { ALL_TEXT, type Field, TITLE } from "../terms.ts";
import { stemOf } from "../text/english.ts";
import { type Script, scriptOf, skeletonsOf, spellingFit } from "../text/hinglish.ts";

export const MIN_PREFIX_LENGTH = 2;
const MIN_TYPO_LENGTH = 4;
const MAX_TYPO_LENGTH = 30;
const MIN_SPELLING_FIT = 0.2;

/** Neighbouring code points, which is near enough to one alphabet. */
const alphabetOf = (letter: string): number => letter.charCodeAt(0) >> 7;

/** Words with digits or symbols are codes and versions, where one other character is another thing. */
function mayHaveTypo(word: string): boolean {
  return word.length >= MIN_TYPO_LENGTH && word.length <= MAX_TYPO_LENGTH && /^[\p{L}\p{M}]+$/u.test(word);
}

/**
 * The words of one organisation's index, hidden items' too. So no answer is ever cut to a number of words:
 * a hidden word could push a visible one out, and that would tell of it.
 */
export class Vocabulary {
  readonly #counts = new Map<string, number>();
  readonly #formsOfStem = new Map<string, string[]>();
  readonly #titleWordsByStart = new Map<string, string[]>();
  readonly #alphabets = new Map<number, Set<string>>();
  /** Words get their skeletons when a query in the other script first needs them. */
  readonly #scripts: Record<Script, { waiting: string[]; bySkeleton: Map<string, string[]> }> = {
    roman: { waiting: [], bySkeleton: new Map() },
    devanagari: { waiting: [], bySkeleton: new Map() },
  };
  readonly #spellings = new LRUCache<string, [string, number][]>({ max: 5000 });

  set(term: string, count: number): void {
    const isNew = !this.#counts.has(term);
    this.#counts.set(term, count);
    if (!isNew) return;
    const word = term.slice(1);
    if (term.startsWith(TITLE))
      ensure(this.#titleWordsByStart, word.slice(0, MIN_PREFIX_LENGTH), () => []).push(word);
    if (!term.startsWith(ALL_TEXT)) return;
    ensure(this.#formsOfStem, stemOf(word), () => []).push(word);
    const script = scriptOf(word);
    if (script) this.#scripts[script].waiting.push(word);
    if (script !== "roman" && mayHaveTypo(word))
      for (const letter of word) ensure(this.#alphabets, alphabetOf(letter), () => new Set()).add(letter);
  }

  count(field: Field, word: string): number {
    return this.#counts.get(field + word) ?? 0;
  }

  formsOf(stem: string): string[] {
    return this.#formsOfStem.get(stem) ?? [];
  }

  countOfStem(field: Field, stem: string): number {
    return this.formsOf(stem).reduce((sum, form) => sum + this.count(field, form), 0);
  }

  titleWordsStartingWith(prefix: string): string[] {
    if (prefix.length < MIN_PREFIX_LENGTH) return [];
    const words = this.#titleWordsByStart.get(prefix.slice(0, MIN_PREFIX_LENGTH)) ?? [];
    return words.filter((word) => word.startsWith(prefix));
  }

  /** The forms of the words that are one wrong, missing, extra or swapped letter away. */
  correctionsOf(word: string): string[] {
    if (!mayHaveTypo(word)) return [];
    const letters =
      scriptOf(word) === "roman"
        ? "abcdefghijklmnopqrstuvwxyz"
        : (this.#alphabets.get(alphabetOf(word)) ?? []);
    const found = new Set<string>();
    const tryWord = (edited: string): void => {
      for (const form of this.formsOf(stemOf(edited))) found.add(form);
    };
    for (let at = 0; at <= word.length; at++) {
      const [before, after] = [word.slice(0, at), word.slice(at)];
      tryWord(before + after.slice(1));
      tryWord(before + after.charAt(1) + after.charAt(0) + after.slice(2));
      for (const letter of letters) {
        tryWord(before + letter + after);
        tryWord(before + letter + after.slice(1));
      }
    }
    return [...found];
  }

  /** Hindi words for a Roman one, and Roman ones for a Hindi word, each with its fit. */
  inOtherScript(word: string): [word: string, fit: number][] {
    const script = scriptOf(word);
    if (!script) return [];
    const { waiting, bySkeleton } = this.#scripts[script === "roman" ? "devanagari" : "roman"];
    if (waiting.length > 0) this.#spellings.clear();
    for (const other of waiting.splice(0))
      for (const skeleton of skeletonsOf(other)) ensure(bySkeleton, skeleton, () => []).push(other);
    if (bySkeleton.size === 0) return [];
    return ensure(this.#spellings, word, () =>
      [...new Set(skeletonsOf(word).flatMap((skeleton) => bySkeleton.get(skeleton) ?? []))]
        .map((other): [string, number] => [
          other,
          script === "roman" ? spellingFit(other, word) : spellingFit(word, other),
        ])
        .filter(([, fit]) => fit >= MIN_SPELLING_FIT),
    );
  }
}
