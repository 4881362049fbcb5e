import { LRUCache } from "lru-cache";
import { ensure } from "../../platform/collections.ts";
import { ALL_TEXT, type Field } from "../terms.ts";
import { stemOf, withoutEnding } from "../text/english.ts";
import { type Script, scriptOf, skeletonsOf, spellingFit } from "../text/hinglish.ts";
import { hashOf } from "../text/words.ts";

const MIN_PREFIX_LENGTH = 2;
/** Title words are kept under their beginnings up to this length. */
const MAX_START_LENGTH = 4;
const MIN_TYPO_LENGTH = 4;
const MAX_TYPO_LENGTH = 30;
const MIN_SPELLING_FIT = 0.2;
const ROMAN_LETTERS = "abcdefghijklmnopqrstuvwxyz";

/** A word in one field. */
export interface Term {
  readonly key: string;
  readonly word: string;
  readonly hash: number;
  /** Documents that have it. */
  count: number;
  /** Each is a slot and an impact. Absent until a query needs them. */
  postings: number[] | undefined;
}

/** The forms of one word. */
export interface Family {
  readonly terms: Term[];
  count: number;
}

/** Neighbouring code points, which is near enough to one alphabet. */
const alphabetOf = (letter: string): number => letter.charCodeAt(0) >> 7;

/** Words with digits or symbols are codes and versions, where one other character is another thing. */
function mayHaveTypo(word: string): boolean {
  return word.length >= MIN_TYPO_LENGTH && word.length <= MAX_TYPO_LENGTH && /^[\p{L}\p{M}]+$/u.test(word);
}

/**
 * The words of one field of an organisation's index, hidden items' too. So no answer is ever cut to a number
 * of words: a hidden word could push a visible one out, and that would tell of it.
 */
export class Vocabulary {
  readonly #field: Field;
  readonly #terms = new Map<string, Term & { family: Family }>();
  readonly #families = new Map<string, Family>();
  readonly #byStart = new Map<string, Term[]>();
  readonly #alphabets = new Map<number, Set<string>>();
  /** Words get their skeletons when a query in the other script first needs them. */
  readonly #scripts: Record<Script, { waiting: Term[]; bySkeleton: Map<string, Term[]> }> = {
    roman: { waiting: [], bySkeleton: new Map() },
    devanagari: { waiting: [], bySkeleton: new Map() },
  };
  readonly #spellings = new LRUCache<string, [Term, number][]>({ max: 2000 });

  constructor(field: Field) {
    this.#field = field;
  }

  set(word: string, count: number): void {
    const term = ensure(this.#terms, word, () => this.#add(word));
    term.family.count += count - term.count;
    term.count = count;
  }

  #add(word: string): Term & { family: Family } {
    const family = ensure(this.#families, stemOf(word), () => ({ terms: [], count: 0 }));
    const term = { key: this.#field + word, word, hash: hashOf(word), count: 0, postings: undefined, family };
    family.terms.push(term);
    const longestStart = this.#field === ALL_TEXT ? 0 : Math.min(word.length, MAX_START_LENGTH);
    for (let length = MIN_PREFIX_LENGTH; length <= longestStart; length++)
      ensure(this.#byStart, word.slice(0, length), () => []).push(term);
    const script = scriptOf(word);
    if (script) this.#scripts[script].waiting.push(term);
    if (script !== "roman" && mayHaveTypo(word))
      for (const letter of word) ensure(this.#alphabets, alphabetOf(letter), () => new Set()).add(letter);
    return term;
  }

  termOf(word: string): Term | undefined {
    return this.#terms.get(word);
  }

  familyOf(word: string): Family | undefined {
    return this.#terms.get(word)?.family ?? this.#families.get(stemOf(word));
  }

  /** Only for titles. */
  startingWith(prefix: string): Term[] {
    return (
      this.#byStart.get(prefix.slice(0, MAX_START_LENGTH))?.filter(({ word }) => word.startsWith(prefix)) ??
      []
    );
  }

  /** The forms of the words that are one wrong, missing, extra or swapped letter away. */
  correctionsOf(word: string): Term[] {
    if (!mayHaveTypo(word)) return [];
    const letters =
      scriptOf(word) === "roman" ? ROMAN_LETTERS : (this.#alphabets.get(alphabetOf(word)) ?? []);
    const found = new Set<Family>();
    const tryWord = (edited: string): void => {
      const family = this.#terms.get(edited)?.family ?? this.#families.get(edited);
      if (family) found.add(family);
    };
    // The ending goes first, because stemming each of some hundred edits would take far longer.
    for (const typed of new Set([word, withoutEnding(word)])) {
      for (let at = 0; at <= typed.length; at++) {
        const [before, after, rest] = [typed.slice(0, at), typed.slice(at), typed.slice(at + 1)];
        tryWord(before + rest);
        tryWord(before + after.charAt(1) + after.charAt(0) + after.slice(2));
        for (const letter of letters) {
          tryWord(before + letter + after);
          tryWord(before + letter + rest);
        }
      }
    }
    return [...found].flatMap(({ terms }) => terms);
  }

  /** Hindi words for a Roman one, and Roman ones for a Hindi word, each with its fit. */
  inOtherScript(word: string): [term: Term, fit: number][] {
    const script = scriptOf(word);
    if (!script) return [];
    const { waiting, bySkeleton } = this.#scripts[script === "roman" ? "devanagari" : "roman"];
    if (waiting.length > 0) {
      this.#spellings.clear();
      for (const term of waiting.splice(0))
        for (const skeleton of skeletonsOf(term.word)) ensure(bySkeleton, skeleton, () => []).push(term);
    }
    if (bySkeleton.size === 0) return [];
    const fitOf = (other: string): number =>
      script === "roman" ? spellingFit(other, word) : spellingFit(word, other);
    return ensure(this.#spellings, word, () =>
      [...new Set(skeletonsOf(word).flatMap((skeleton) => bySkeleton.get(skeleton) ?? []))]
        .map((term): [Term, number] => [term, fitOf(term.word)])
        .filter(([, fit]) => fit >= MIN_SPELLING_FIT),
    );
  }
}
