import { z } from "zod";
import { cursorAfter, shortHash, shownBefore } from "../home/cursor.ts";
import type { Item } from "../permissions/item-index.ts";
import type { AsPerson } from "../permissions/permissions.ts";
import { id, pagingQuery, text } from "../platform/fields.ts";
import type { ItemRef } from "../platform/item-ref.ts";
import type { Page, Paging } from "../platform/keyset.ts";
import { presentNames } from "../qa/topic-aliases.ts";
import { Highlighter } from "./reading/highlights.ts";
import { prepareQuery, type QueryText } from "./reading/query.ts";
import { rank } from "./reading/ranking.ts";
import { admitsOf, type Filters, firstVisible, scopeOf } from "./reading/scope.ts";
import type { Search } from "./search.ts";
import { isQuestion } from "./tables.ts";
import { ALL_TEXT, TITLE } from "./terms.ts";

export const MAX_QUERY_LENGTH = 1000;

const kind = z.enum(["question", "page"]);
const ranges = z.array(z.tuple([z.number(), z.number()]));

export const searchQuery = pagingQuery.extend({
  q: text(MAX_QUERY_LENGTH),
  kind: kind.optional(),
  space: id.optional(),
  topic: id.optional(),
});
export type SearchQuery = z.infer<typeof searchQuery>;

export const searchResult = z.object({
  id,
  kind,
  title: z.string(),
  url: z.string(),
  space: z.object({ id, name: z.string() }),
  topics: z.array(z.string()),
  snippet: z.string(),
  highlights: z.object({ title: ranges, snippet: ranges }),
});
export type SearchResult = z.infer<typeof searchResult>;

/** Takes one item more than the page holds, to know whether there is a next. The cursor is the home page's. */
export function cutRanked<Entry>(
  entries: Entry[],
  { limit, cursor }: Paging,
  refOf: (entry: Entry) => ItemRef,
): Page<Entry> {
  const items = entries.slice(0, limit);
  const hasMore = entries.length > limit;
  return {
    items,
    next: hasMore
      ? cursorAfter(
          cursor,
          items.map((entry) => ({ candidate: { hash: shortHash(refOf(entry)) } })),
        )
      : null,
  };
}

export function notShownBefore(cursor: string | undefined): (ref: ItemRef) => boolean {
  const shown = shownBefore(cursor);
  return (ref) => shown.size === 0 || !shown.has(shortHash(ref));
}

async function findItems(
  search: Search,
  caller: AsPerson,
  request: SearchQuery,
  how: Omit<QueryText, "text">,
): Promise<Page<Item> & { highlighter: Highlighter }> {
  const isNew = notShownBefore(request.cursor);
  const [topic] = await presentNames(search.db, caller.org, request.topic ? [request.topic] : []);
  const scope = scopeOf(caller, { ...request, topic });
  const query = await prepareQuery(search.loaderOf(caller), scope, { text: request.q, ...how });
  const admits = admitsOf(query.index, scope);
  const bestSlots = (count: number): number[] => rank(query, query.clauses, admits, count);
  const items = await firstVisible(query.index, scope, request.limit + 1, bestSlots, isNew);
  return { ...cutRanked(items, request, ({ ref }) => ref), highlighter: new Highlighter(query.matches) };
}

function present(item: Item, highlighter: Highlighter, body = ""): SearchResult {
  const { id, ref, title, url, space, topics } = item;
  const snippet = highlighter.snippet(body);
  const highlights = { title: highlighter.mark(title).ranges, snippet: snippet.ranges };
  return {
    id,
    kind: isQuestion(ref) ? "question" : "page",
    title,
    url,
    space,
    topics,
    snippet: snippet.text,
    highlights,
  };
}

/** Questions, by any word of theirs or of their answers, and pages by their titles. */
export async function find(
  search: Search,
  caller: AsPerson,
  request: SearchQuery,
): Promise<Page<SearchResult>> {
  const { items, next, highlighter } = await findItems(search, caller, request, { field: ALL_TEXT });
  const questions = items.filter(({ ref }) => isQuestion(ref));
  const texts = await search.snippetTexts(
    caller.org,
    questions.map(({ id }) => id),
  );
  return {
    items: items.map((item) => present(item, highlighter, isQuestion(item.ref) ? texts.get(item.id) : "")),
    next,
  };
}

/** Titles for a query whose last word may be unfinished. */
export async function suggest(
  search: Search,
  caller: AsPerson,
  request: SearchQuery & Filters,
): Promise<Page<SearchResult>> {
  const { items, next, highlighter } = await findItems(search, caller, request, {
    field: TITLE,
    typing: true,
  });
  return { items: items.map((item) => present(item, highlighter)), next };
}
