import type { z } from "zod";
import { cursorAfter, cursorHash, shownBefore } from "../home/cursor.ts";
import type { AsPerson } from "../permissions/permissions.ts";
import { id, pagingQuery, text } from "../platform/fields.ts";
import type { Page, Paging } from "../platform/keyset.ts";
import { presentNames } from "../qa/topic-aliases.ts";
import { type Hit, hitOf, resultKind } from "./presenting.ts";
import type { Document } from "./reading/document.ts";
import type { Matches } from "./reading/highlights.ts";
import { prepareQuery, type QueryText } from "./reading/query.ts";
import { rank } from "./reading/ranking.ts";
import { type Filters, type Found, firstVisible, scopeOf } from "./reading/scope.ts";
import type { Search } from "./search.ts";
import { ALL_TEXT, TITLE } from "./terms.ts";

export const MAX_QUERY_LENGTH = 1000;

export const searchQuery = pagingQuery.extend({
  q: text(MAX_QUERY_LENGTH),
  kind: resultKind.optional(),
  space: id.optional(),
  topic: id.optional(),
});
export type SearchQuery = z.infer<typeof searchQuery>;

/** Takes one entry more than the page holds, to know whether there is a next. The cursor is the home page's. */
export function cutRanked<Entry extends Found>(entries: Entry[], { limit, cursor }: Paging): Page<Entry> {
  const items = entries.slice(0, limit);
  return { items, next: entries.length > limit ? cursorAfter(cursor, items) : null };
}

export function notShownBefore(cursor: string | undefined): ((document: Document) => boolean) | undefined {
  if (!cursor) return undefined;
  const shown = shownBefore(cursor);
  return (document) => !shown.has(cursorHash(document));
}

async function findItems(
  search: Search,
  caller: AsPerson,
  request: SearchQuery & Filters,
  text: QueryText,
): Promise<{ page: Page<Found>; matches: Matches }> {
  const { kind, space, topic, within, limit, cursor } = request;
  const isNew = notShownBefore(cursor);
  const topicNames = topic ? [topic, ...(await presentNames(search.db, caller.org, [topic]))] : undefined;
  const scope = scopeOf(caller, { kind, space, topicNames, within });
  return search.withIndex(caller, async (index) => {
    const { clauses, admits, matches } = await prepareQuery(index, scope, text);
    const best = (count: number) => index.documentsAt(() => rank(index, clauses, admits, count));
    return { page: cutRanked(await firstVisible(scope, limit + 1, best, isNew), request), matches };
  });
}

/** Questions, by any word of theirs or of their answers, and pages by their titles. */
export async function find(search: Search, caller: AsPerson, request: SearchQuery): Promise<Page<Hit>> {
  const { page, matches } = await findItems(search, caller, request, { text: request.q, field: ALL_TEXT });
  const isPlain = !(request.cursor || request.kind || request.space || request.topic);
  if (page.items.length === 0 && isPlain) await search.onNothingFound(caller, request.q);
  const bodies = await search.snippetTexts(caller.org, page.items);
  return { items: page.items.map((found, place) => hitOf(found, matches, bodies[place])), next: page.next };
}

/** Titles for a query whose last word may be unfinished. */
export async function suggest(
  search: Search,
  caller: AsPerson,
  request: SearchQuery & Filters,
): Promise<Page<Hit>> {
  const { page, matches } = await findItems(search, caller, request, {
    text: request.q,
    field: TITLE,
    typing: true,
  });
  return { items: page.items.map((found) => hitOf(found, matches)), next: page.next };
}
