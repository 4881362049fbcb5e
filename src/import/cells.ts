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

// Spreadsheets write a tick in the language of their user.
const YES = /^(?:true|yes|y|1(?:[.,]0+)?|wahr|vrai|verdadero|verdadeiro|vero|waar)$/i;
const NO = /^(?:false|no|n|0(?:[.,]0+)?|falsch|faux|falso|onwaar)$/i;
const NOT_A_FLAG = new Refusal("must be yes or no");

export const readFlag: CellReader = (text) => YES.test(text) || (NO.test(text) ? false : NOT_A_FLAG);

const PREFIXED = /^(user|group)\s*:\s*(.*)$/is;
const KEYWORD = /^(?:everyone|public)$/i;
const SEVERAL_SUBJECTS = new Refusal("holds several subjects; give each its own row");

/** Mends only case and spaces. A bare id stays, and is refused later: it could be a person's or a group's. */
export function readSubject(text: string): string | Refusal {
  const [, kind, written] = PREFIXED.exec(text) ?? [];
  if (!kind || !written) return KEYWORD.test(text) ? text.toLowerCase() : text;
  if (/[,;|]\s*(?:user:|group:|everyone$|public$)/i.test(written)) return SEVERAL_SUBJECTS;
  const id = readId(written);
  return id instanceof Refusal ? id : `${kind.toLowerCase()}:${id}`;
}

/** Among a group's members, a bare id is a person. */
export function readMember(text: string): string | Refusal {
  return readSubject(PREFIXED.test(text) || KEYWORD.test(text) ? text : `user:${text}`);
}

const ONE_NUMBER_OR_MANY = new Refusal("could be one number or several ids; separate ids with ;");

/** Split at its commas, a reformatted number would name other people. */
export const readMemberList: CellReader = (text, times) =>
  /^-?\d{1,3}(?:,\d{3})+(?:\.0+)?$|^-?\d+,(?:0+|\d+e\+\d+)$/i.test(text)
    ? ONE_NUMBER_OR_MANY
    : readList(text, times);
