import { forEachWord, hashOf } from "../text/words.ts";

/** From and to, in UTF-16 code units. */
export type Range = [start: number, end: number];

export interface Marked {
  text: string;
  ranges: Range[];
}

/** A text that has been through the normaliser once, so that each query only compares numbers. */
export interface SplitText {
  text: string;
  /** A hash, a start and an end for each word and alias. */
  words: number[];
}

/** The hashes of a query's words. */
export type Matches = ReadonlySet<number>;

const SNIPPET_LENGTH = 200;
const LEAD = 40;
const MAX_MATCHES = 60;

export function splitText(text: string): SplitText {
  const words: number[] = [];
  forEachWord(text, ({ text: word, aliases, start, end }, offset) => {
    words.push(hashOf(word), offset + start, offset + end);
    for (const alias of aliases) words.push(hashOf(alias), offset + start, offset + end);
  });
  return { text, words };
}

/** Positions in `words`, one for each word that matches. */
function positionsOf(words: number[], matches: Matches): number[] {
  const positions: number[] = [];
  for (let at = 0, lastStart = -1; at < words.length; at += 3) {
    if (!matches.has(words[at] as number) || words[at + 1] === lastStart) continue;
    lastStart = words[at + 1] as number;
    if (positions.push(at) === MAX_MATCHES) break;
  }
  return positions;
}

export function rangesIn({ words }: SplitText, matches: Matches): Range[] {
  return positionsOf(words, matches).map((at) => [words[at + 1] as number, words[at + 2] as number]);
}

/** Where the stretch with the most different words of the query begins. */
function bestStart(words: number[], positions: number[]): number {
  let [start, most] = [0, 0];
  for (let first = 0; first + most < positions.length; first++) {
    const from = words[(positions[first] as number) + 1] as number;
    const different: number[] = [];
    for (let next = first; next < positions.length; next++) {
      const at = positions[next] as number;
      if ((words[at + 2] as number) - from > SNIPPET_LENGTH - LEAD) break;
      if (!different.includes(words[at] as number)) different.push(words[at] as number);
    }
    if (different.length > most) [start, most] = [from, different.length];
  }
  return start;
}

/** After the next space if one is near, and never inside a surrogate pair. */
function cutNear(text: string, wanted: number): number {
  for (let at = wanted; at < wanted + LEAD; at++) if (text[at] === " ") return at + 1;
  return (text.codePointAt(wanted - 1) ?? 0) > 0xffff ? wanted + 1 : wanted;
}

/** The best stretch of the text, or its beginning if it has no word of the query. */
export function snippetOf({ text, words }: SplitText, matches: Matches): Marked {
  const positions = positionsOf(words, matches);
  const first = bestStart(words, positions);
  const start = first <= LEAD ? 0 : cutNear(text, first - LEAD);
  const end = text.length - start <= SNIPPET_LENGTH ? text.length : cutNear(text, start + SNIPPET_LENGTH);
  const opening = start > 0 ? "…" : "";
  const shift = opening.length - start;
  const ranges: Range[] = [];
  for (const at of positions) {
    const from = words[at + 1] as number;
    const to = words[at + 2] as number;
    if (from >= start && to <= end) ranges.push([from + shift, to + shift]);
  }
  return { text: opening + text.slice(start, end).trimEnd() + (end < text.length ? "…" : ""), ranges };
}
