import { forEachWord } from "../text/words.ts";

/** From and to, in UTF-16 code units. */
export type Range = [start: number, end: number];

export interface Marked {
  text: string;
  ranges: Range[];
}

const SNIPPET_LENGTH = 200;
const LEAD = 40;
const MAX_MATCHES = 40;
const MAX_HINTS = 100;

/** Finds a query's words in texts, by the same normaliser that indexed them. */
export class Highlighter {
  readonly #words: ReadonlySet<string>;
  /** Splitting a whole text is slow, so only stretches around these hints are split. */
  readonly #hints: RegExp;

  constructor(words: ReadonlySet<string>) {
    this.#words = words;
    const starts = new Set([...words].flatMap((word) => /[a-z\d]{1,5}/.exec(word) ?? []));
    const hints = starts.size > MAX_HINTS ? ["\\w"] : [...starts];
    // Folding hides a word's start behind anything that is not ASCII, and behind hyphens and apostrophes.
    this.#hints = new RegExp([...hints, "[^\\0-~]", "\\w['-]\\w"].join("|"), "gi");
  }

  #matches(text: string): { range: Range; word: string }[] {
    const found: { range: Range; word: string }[] = [];
    const hints = this.#hints;
    hints.lastIndex = 0;
    for (let hint = hints.exec(text); hint && found.length < MAX_MATCHES; hint = hints.exec(text)) {
      const from = text.lastIndexOf(" ", hint.index) + 1;
      const space = text.indexOf(" ", hint.index);
      hints.lastIndex = space < 0 ? text.length : space;
      forEachWord(text.slice(from, hints.lastIndex), ({ text: word, start, end, aliases }, offset) => {
        if (
          found.length < MAX_MATCHES &&
          (this.#words.has(word) || aliases.some((alias) => this.#words.has(alias)))
        )
          found.push({ range: [from + offset + start, from + offset + end], word });
      });
    }
    return found;
  }

  mark(text: string): Marked {
    return { text, ranges: this.#matches(text).map(({ range }) => range) };
  }

  /** The stretch with the most different words of the query, or else the beginning. The text must be on one line. */
  snippet(text: string): Marked {
    const matches = this.#matches(text);
    let best = { at: 0, words: 0 };
    for (const [position, { range }] of matches.entries()) {
      const near = matches
        .slice(position)
        .filter((other) => other.range[1] - range[0] <= SNIPPET_LENGTH - LEAD);
      const words = new Set(near.map(({ word }) => word)).size;
      if (words > best.words) best = { at: range[0], words };
    }
    const start = best.at <= LEAD ? 0 : cutNear(text, best.at - LEAD, best.at);
    const end =
      text.length - start <= SNIPPET_LENGTH
        ? text.length
        : cutNear(text, start + SNIPPET_LENGTH, start + SNIPPET_LENGTH + LEAD);
    const opening = start > 0 ? "…" : "";
    const shift = opening.length - start;
    return {
      text: opening + text.slice(start, end).trimEnd() + (end < text.length ? "…" : ""),
      ranges: matches.flatMap(({ range: [from, to] }): Range[] =>
        from >= start && to <= end ? [[from + shift, to + shift]] : [],
      ),
    };
  }
}

/** After the next space if there is one before the limit, and never inside a surrogate pair. */
function cutNear(text: string, wanted: number, limit: number): number {
  const space = text.slice(wanted, limit).indexOf(" ");
  if (space >= 0) return wanted + space + 1;
  return (text.codePointAt(wanted - 1) ?? 0) > 0xffff ? wanted + 1 : wanted;
}
