import { ensure } from "../../platform/collections.ts";
import type { IndexCopy } from "../reading/index-copy.ts";
import { TITLE } from "../terms.ts";
import { isFunctionWord, stemOf } from "../text/english.ts";
import { scriptOf, spellingFit } from "../text/hinglish.ts";
import { wordsOf } from "../text/words.ts";

const RARITY_EXPONENT = 1.25;
const FUNCTION_WORD_WEIGHT = 0.35;
const OTHER_FORM = 0.85;
const MIN_LIKENESS = 0.2;
const MIN_SPELLING_FIT = 0.5;
const USUAL_SPELLING_FIT = 0.9;
/** Leaving out what was asked matters more than saying more. */
const ASKED_SHARE = 0.65;
/** A word counts as present in the other title from this likeness on. */
const PRESENT = 0.8;
const RARE = { titles: 10, share: 0.005 };
const NEGATION = /^(no|not|never|without|cannot|(do|does|did|is|are|ca|wo)nt|nahi|nahin|नहीं)$/;

interface TitleWord {
  text: string;
  stem: string;
  isGrammar: boolean;
  /** A name, a number, a code or a negation: it tells two questions apart however common it is. */
  isTelling: boolean;
  /** None for grammar and codes, which are the same or different and never alike. */
  trigrams: Set<string>;
}

function trigramsOf(word: string): Set<string> {
  const padded = ` ${word} `;
  return new Set(Array.from({ length: word.length }, (_, start) => padded.slice(start, start + 3)));
}

export function titleWordsOf(title: string): TitleWord[] {
  const words = new Map<string, TitleWord>();
  for (const { text, start } of wordsOf(title)) {
    const stem = stemOf(text);
    const isGrammar = isFunctionWord(text);
    const isCode = /[^\p{L}\p{M}]/u.test(stem);
    const isName = /[\p{L},] +\p{Lu}$/u.test(title.slice(Math.max(start - 3, 0), start + 1));
    const trigrams = isGrammar || isCode ? new Set<string>() : trigramsOf(text);
    words.set(stem, { text, stem, isGrammar, isTelling: isCode || isName || NEGATION.test(text), trigrams });
  }
  return [...words.values()];
}

function likeness(a: TitleWord, b: TitleWord): number {
  if (a.stem === b.stem) return a.text === b.text ? 1 : OTHER_FORM;
  const isAscii = ({ text }: TitleWord): boolean => text < "\x80";
  if (isAscii(a) !== isAscii(b)) {
    const [roman, other] = isAscii(a) ? [a.text, b.text] : [b.text, a.text];
    const fit = scriptOf(roman) && scriptOf(other) ? spellingFit(other, roman) : 0;
    return fit >= MIN_SPELLING_FIT ? Math.min(fit / USUAL_SPELLING_FIT, 1) : 0;
  }
  if (a.trigrams.size === 0 || b.trigrams.size === 0) return 0;
  let shared = 0;
  for (const trigram of a.trigrams) if (b.trigrams.has(trigram)) shared++;
  const dice = (2 * shared) / (a.trigrams.size + b.trigrams.size);
  // However alike, another spelling may be another word, and so is never quite present.
  return dice >= MIN_LIKENESS ? Math.min(dice, PRESENT - 0.01) : 0;
}

export interface Comparison {
  /** From 0 to 1. */
  similarity: number;
  /** One title has a rare or telling word that the other lacks. */
  differs: boolean;
}

/** Compares titles with the asked one, by how much of each is in the other. Rare words weigh most. */
export function comparerOf(
  title: string,
  { vocabulary, size }: IndexCopy,
): (other: TitleWord[]) => Comparison {
  const asked = titleWordsOf(title);
  const likenesses = new Map<string, number[]>();
  const counts = new Map<string, number>();

  function share(words: TitleWord[], found: number[]): Comparison {
    let total = 0;
    let present = 0;
    let differs = false;
    for (const [place, { stem, isGrammar, isTelling }] of words.entries()) {
      const count = ensure(counts, stem, () => vocabulary.countOfStem(TITLE, stem));
      const weight =
        Math.log(1 + (size + 1) / (count + 1)) ** RARITY_EXPONENT * (isGrammar ? FUNCTION_WORD_WEIGHT : 1);
      const best = found[place] ?? 0;
      total += weight;
      present += weight * best;
      if (best < PRESENT && !isGrammar)
        differs ||= isTelling || count <= Math.max(RARE.titles, RARE.share * size);
    }
    return { similarity: total > 0 ? present / total : 0, differs };
  }

  return (other) => {
    const ofAsked = asked.map(() => 0);
    const ofOther = other.map((word) => {
      const row = ensure(likenesses, word.text, () => asked.map((own) => likeness(own, word)));
      let best = 0;
      for (let place = 0; place < row.length; place++) {
        const value = row[place] as number;
        if (value > (ofAsked[place] as number)) ofAsked[place] = value;
        if (value > best) best = value;
      }
      return best;
    });
    const [a, b] = [share(asked, ofAsked), share(other, ofOther)];
    return {
      similarity: a.similarity ** ASKED_SHARE * b.similarity ** (1 - ASKED_SHARE),
      differs: a.differs || b.differs,
    };
  };
}
