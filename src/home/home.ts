import { QUARTER, WEEK } from "../aggregate/scores.ts";
import { createTopLists, type TopListServices } from "../aggregate/top-lists.ts";
import type { Item } from "../permissions/item-index.ts";
import type { AsPerson } from "../permissions/permissions.ts";
import { forEachVisible, requireRole } from "../permissions/visible.ts";
import { allOf } from "../platform/all-of.ts";
import type { Db } from "../platform/database/database.ts";
import type { Warehouse } from "../platform/warehouse/warehouse.ts";
import { wasRead } from "./bloom.ts";
import { type Choice, PageCandidate, type Source } from "./candidate.ts";
import type { Formula } from "./contenders.ts";
import { cursorAfter, cursorHash, shownBefore } from "./cursor.ts";
import type { FirstReads, StartFirstReads } from "./first-reads.ts";
import type { Marks } from "./marks.ts";
import { createPools } from "./pools.ts";
import type { ReadHistory } from "./read-history.ts";
import { createRecentPages } from "./recent-pages.ts";
import { fallbacks, listFor, type Narrowing } from "./sources.ts";
import { createTeamLists } from "./team-lists.ts";
import type { Teams } from "./teams.ts";

export interface HomeQuery extends Narrowing {
  limit: number;
  cursor?: string | undefined;
  /** If they have been started already. */
  firstReads?: FirstReads | undefined;
}

export interface HomePage {
  choices: Choice[];
  next: string | null;
  rankedAt: number | undefined;
  /** The parts that the page had to do without. */
  degraded: string[];
}

/** The formula of the personal order is the organisation's, unless the caller brings another. */
export type Home = (caller: AsPerson, query: HomeQuery, formula?: Formula) => Promise<HomePage>;

interface Services extends TopListServices {
  startFirstReads: StartFirstReads;
  readHistory: ReadHistory;
  db: Db;
  warehouse: Warehouse;
  marks: Marks;
  teams: Teams;
}

/** With `trial`, it draws on the lists that are ranked for that experiment. */
export function createHome(services: Services, trial?: string): Home {
  const { db, readHistory, marks, teams } = services;
  const weekLists = createTopLists(services, { ...WEEK, trial }, (entry) => new PageCandidate(entry));
  const poolFor = createPools(services.readKey);
  const teamLists = createTeamLists(services);
  const laterSources = {
    quarterLists: createTopLists(services, { ...QUARTER, trial }, (entry) => new PageCandidate(entry)),
    recentPages: createRecentPages(db),
  };

  return async (caller, query, formula = caller.resident.access.settings.ranking) => {
    const { space, topic, group, limit, cursor } = query;
    if (space) requireRole(caller, "reader", space);
    const team = group === undefined ? undefined : await teams.require(caller, group);
    const isPersonal = formula.personalOrder && !space && !topic && !team;
    const shown = shownBefore(cursor);
    const personId = caller.viewer.person.id;
    const { excludedSpaces } = caller.resident.access;
    const firstReads = query.firstReads ?? services.startFirstReads(caller.org, personId);
    await firstReads.done;
    const { patience, head, filter } = firstReads;
    const [week, readFilter, { hidden, followedSpace: followedSpaces }] = await allOf([
      trial ? weekLists.read(caller, patience) : weekLists.at(head, caller, patience),
      readHistory.filterFrom(filter, caller.org, personId, patience),
      marks.of(caller),
    ]);

    const hasRead = (candidate: PageCandidate): boolean => wasRead(readFilter, candidate);
    const wasShown = (candidate: PageCandidate): boolean =>
      shown.size > 0 && shown.has(cursorHash(candidate));

    // A list may be older than a page's move, so the item itself decides.
    const isWanted = (item: Item): boolean =>
      item.author.id !== personId &&
      !hidden?.has(item.ref) &&
      (!space || item.space.id === space) &&
      (!topic || item.topics.includes(topic)) &&
      (excludedSpaces.size === 0 || !excludedSpaces.has(item.space.id));

    // One more than the limit tells whether there is a next page.
    const choices: Choice[] = [];
    const chooseFrom = (source: Source, candidates: readonly PageCandidate[]): Promise<void> | undefined =>
      forEachVisible(
        caller,
        candidates,
        (item, candidate) => {
          if (hasRead(candidate) || !isWanted(item) || wasShown(candidate)) return true;
          return choices.push({ item, candidate, source }) <= limit;
        },
        hasRead,
      );

    const pool = isPersonal && week && (await poolFor(caller, week, formula, patience));
    if (pool) {
      await forEachVisible(caller, pool.contenders, (item, contender) => {
        if (hasRead(contender)) pool.noteRead(contender);
        else if (isWanted(item)) pool.add(item, contender);
        return pool.hasRoom;
      });
      pool.takeInOrder((choice) => wasShown(choice.candidate) || choices.push(choice) <= limit);
    }
    if (week && choices.length <= limit) {
      for (const { candidate } of choices) shown.add(cursorHash(candidate));
      if (team) await chooseFrom("team", await teamLists(caller, team, week, formula, patience));
      else await chooseFrom("trending", await week.list(listFor(query), patience));
    }
    if (!team && choices.length <= limit) {
      const request = { caller, narrowing: query, week, followedSpaces, excludedSpaces, patience };
      for await (const [source, candidates] of fallbacks(laterSources, request)) {
        for (const { candidate } of choices) shown.add(cursorHash(candidate));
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
