import { parse } from "lossless-json";
import { Refusal } from "./problems.ts";
import type { TimeReader } from "./times.ts";

/** Turns a trimmed, non-empty cell into what the API takes, or into a `Refusal`. */
export type CellReader = (text: string, times: TimeReader) => unknown;

/** Most ids pass this one quick test. */
const PLAIN_ID = /^[\w-]*\w$/;
/** Shapes that a long id takes once a program has treated it as a number. */
const REFORMATTED_NUMBER = new RegExp(
  [
    /^-?\d(?:[.,]\d+)?e\+\d+$/, // 8.07887E+18
    /^-?\d\.\d+e\d\d$/, // 8.07887E18
    /^-?\d{3,}\.0+$/, // 80788.0
    /^-?\d{1,3}(?:[,\s]\d{3}){2,}$/, // 8,078,873
    /^-?\d{1,3}(?:\.\d{3}){4,}$/, // 8.078.873.160.882, longer than an IP address
    /^(?:−\d+|\(\d{6,}\)|\d{6,}-)$/, // negative numbers as accountants write them
  ]
    .map((shape) => shape.source)
    .join("|"),
  "i",
);
const SPREADSHEET_ERROR = /^#(?:N\/A|REF!|VALUE!|NAME\?|DIV\/0!|NUM!|NULL!)$/;

const RUINED_ID = new Refusal(
  "is an id that a spreadsheet reformatted as a number; export it again with the column as text",
);
const ERROR_AS_ID = new Refusal("is a spreadsheet's error, not an id");
const BROKEN_LIST = new Refusal("starts like a JSON array but is not one");

export function readId(text: string): string | Refusal {
  if (PLAIN_ID.test(text)) return text;
  if (REFORMATTED_NUMBER.test(text)) return RUINED_ID;
  return SPREADSHEET_ERROR.test(text) ? ERROR_AS_ID : text;
}

export const readTime: CellReader = (text, times) => times.read(text);

export const readKeyword: CellReader = (text) => text.toLowerCase();

/** macOS writes accents as separate characters, which would not match what people type. */
export const readTitle: CellReader = (text) => text.normalize();

export const readList: CellReader = (text) => {
  if (!text.startsWith("[")) {
    const entries = text.split(/[,;|\n]/).map((entry) => entry.trim());
    // A cell of separators alone is an empty cell: it must not lift a restriction.
    return entries.some(Boolean) ? entries.filter(Boolean) : undefined;
  }
  try {
    return parse(text, null, (digits) => digits);
  } catch {
    return BROKEN_LIST;
  }
};
