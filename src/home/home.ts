import { QUARTER, WEEK } from "../aggregate/scores.ts";
import { createTopLists, type TopListServices } from "../aggregate/top-lists.ts";
import type { Item } from "../permissions/item-index.ts";
import type { AsPerson } from "../permissions/permissions.ts";
import { forEachVisible, requireRole } from "../permissions/visible.ts";
import type { Db } from "../platform/database/database.ts";
import { Patience } from "../platform/deadline.ts";
import { mayHold } from "./bloom.ts";
import { PageCandidate, type Source } from "./candidate.ts";
import { cursorAfter, shownBefore } from "./cursor.ts";
import type { Marks } from "./marks.ts";
import type { ReadHistory } from "./read-history.ts";
import { createRecentPages } from "./recent-pages.ts";
import { fallbacks, listFor, type Narrowing } from "./sources.ts";

export interface HomeQuery extends Narrowing {
  limit: number;
  cursor?: string | undefined;
}

export interface Choice {
  item: Item;
  candidate: PageCandidate;
  source: Source;
}

export interface HomePage {
  choices: Choice[];
  next: string | null;
  rankedAt: number | undefined;
  /** The parts that the page had to do without. */
  degraded: string[];
}

export type Home = (caller: AsPerson, query: HomeQuery) => Promise<HomePage>;

interface Services extends TopListServices {
  db: Db;
  readHistory: ReadHistory;
  marks: Marks;
  deadlineMs: number;
}

export function createHome(services: Services): Home {
  const { db, readHistory, marks, deadlineMs } = services;
  const weekLists = createTopLists(services, WEEK, (entry) => new PageCandidate(entry));
  const laterSources = {
    quarterLists: createTopLists(services, QUARTER, (entry) => new PageCandidate(entry)),
    recentPages: createRecentPages(db),
  };

  return async (caller, query) => {
    const { space, topic, limit, cursor } = query;
    if (space) requireRole(caller, "reader", space);
    const shown = shownBefore(cursor);
    const personId = caller.viewer.person.id;
    const { excludedSpaces } = caller.resident.access;
    const patience = new Patience(deadlineMs);
    const [week, readFilter, { hidden, followedSpace: followedSpaces }] = await Promise.all([
      weekLists(caller, patience),
      readHistory.filterOf(caller.org, personId, patience),
      marks.of(caller),
    ]);

    const isNewToPerson = (item: Item, candidate: PageCandidate): boolean =>
      !mayHold(readFilter, candidate.fingerprint) &&
      item.author.id !== personId &&
      !hidden?.has(item.ref) &&
      (shown.size === 0 || !shown.has(candidate.hash));

    // A list may be older than a page's move, so the item itself decides.
    const isAskedFor = (item: Item): boolean =>
      (!space || item.space.id === space) &&
      (!topic || item.topics.includes(topic)) &&
      (excludedSpaces.size === 0 || !excludedSpaces.has(item.space.id));

    // One more than the limit tells whether there is a next page.
    const choices: Choice[] = [];
    const chooseFrom = (source: Source, candidates: readonly PageCandidate[]): Promise<void> =>
      forEachVisible(caller, candidates, (item, candidate) => {
        if (!isNewToPerson(item, candidate) || !isAskedFor(item)) return true;
        return choices.push({ item, candidate, source }) <= limit;
      });

    if (week) await chooseFrom("trending", await week.list(listFor(query), patience));
    if (choices.length <= limit) {
      const request = { caller, narrowing: query, week, followedSpaces, excludedSpaces, patience };
      for await (const [source, candidates] of fallbacks(laterSources, request)) {
        for (const { candidate } of choices) shown.add(candidate.hash);
        await chooseFrom(source, candidates);
        if (choices.length > limit) break;
      }
    }

    const hasMore = choices.splice(limit).length > 0;
    return {
      choices,
      next: hasMore ? cursorAfter(cursor, choices) : null,
      rankedAt: week?.rankedAt,
      degraded: patience.degraded,
    };
  };
}
