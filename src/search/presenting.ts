import { z } from "zod";
import type { Item } from "../permissions/item-index.ts";
import { id, named } from "../platform/fields.ts";
import type { Page } from "../platform/keyset.ts";
import {
  type Marked,
  type Matches,
  type Range,
  rangesIn,
  type SplitText,
  snippetOf,
  splitText,
} from "./reading/highlights.ts";
import type { Found } from "./reading/scope.ts";

export const resultKind = z.enum(["question", "page"]);
const ranges = z.array(z.tuple([z.number(), z.number()]));

export const searchResult = z.object({
  id,
  kind: resultKind,
  title: z.string(),
  url: z.string(),
  space: named,
  topics: z.array(z.string()),
  snippet: z.string(),
  highlights: z.object({ title: ranges, snippet: ranges }),
});

/** What is the same in every result that shows an item. */
export interface Heading {
  item: Item;
  kind: z.infer<typeof resultKind>;
  title: SplitText;
  /** An object without its closing brace. */
  json: string;
}

export interface Hit {
  heading: Heading;
  inTitle: Range[];
  snippet: Marked;
}

const NO_SNIPPET: Marked = { text: "", ranges: [] };

function headingOf({ item, candidate }: Found): Heading {
  const { id, title, url, space, topics } = item;
  const kind = candidate.isQuestion ? "question" : "page";
  return {
    item,
    kind,
    title: splitText(title),
    json: JSON.stringify({ id, kind, title, url, space, topics }).slice(0, -1),
  };
}

export function hitOf(found: Found, matches: Matches, body?: SplitText): Hit {
  const { item, candidate } = found;
  if (candidate.heading?.item !== item) candidate.heading = headingOf(found);
  const { heading } = candidate;
  return {
    heading,
    inTitle: rangesIn(heading.title, matches),
    snippet: body ? snippetOf(body, matches) : NO_SNIPPET,
  };
}

function rangesAsJson(ranges: Range[]): string {
  let json = "";
  for (const range of ranges) json += `${json && ","}[${range[0]},${range[1]}]`;
  return json;
}

/** A page of `searchResult`s. Joining texts takes a fraction of the time of `JSON.stringify`. */
export function hitsAsJson({ items, next }: Page<Hit>): string {
  let json = "";
  for (const { heading, inTitle, snippet } of items) {
    json += `${json && ","}${heading.json},"snippet":${snippet.text ? JSON.stringify(snippet.text) : '""'}`;
    json += `,"highlights":{"title":[${rangesAsJson(inTitle)}],"snippet":[${rangesAsJson(snippet.ranges)}]}}`;
  }
  return `{"items":[${json}],"next":${JSON.stringify(next)}}`;
}
