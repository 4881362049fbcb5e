import { z } from "zod";
import { cursorAfter, shownBefore } from "../home/cursor.ts";
import type { Marks } from "../home/marks.ts";
import type { LearningServices } from "../home/opened-lately.ts";
import type { Signals } from "../home/signals.ts";
import type { AsPerson } from "../permissions/permissions.ts";
import type { ReadKey } from "../platform/cache/batched-reader.ts";
import type { Cache } from "../platform/cache/cache.ts";
import { Patience } from "../platform/deadline.ts";
import { pagingQuery } from "../platform/fields.ts";
import { strangeCursor } from "../platform/keyset.ts";
import { latestFirst, type Position, type Story, WINDOW } from "./entries.ts";
import { createRanking, RANKED } from "./ranked.ts";
import { createStories } from "./stories.ts";
import { createTimelines } from "./timelines.ts";

export const followingQuery = pagingQuery.extend({ sort: z.enum(["latest", "ranked"]).default("latest") });

export interface FollowingPage {
  stories: Story[];
  next: string | null;
  degraded: string[];
}

export type FollowingFeed = (
  caller: AsPerson,
  query: z.infer<typeof followingQuery>,
) => Promise<FollowingPage>;

interface Services extends LearningServices {
  cache: Cache;
  readKey: ReadKey;
  marks: Marks;
  signals: Signals;
  deadlineMs: number;
  plainText(markdown: string): string;
}

const POSITION = /^(\d{1,14})\.(\d{1,15})$/;
const cursorAt = ({ at, id }: Position): string => `${at}.${id}`;

function positionIn(cursor: string): Position {
  const [, at, id] = POSITION.exec(cursor) ?? [];
  if (!id) throw strangeCursor();
  return { at: Number(at), id: Number(id) };
}

export function createFollowingFeed(services: Services): FollowingFeed {
  const { db, clock, deadlineMs, plainText } = services;
  const timelines = createTimelines(services);
  const tell = createStories(db, plainText);
  const rank = createRanking(services);

  async function latest(
    caller: AsPerson,
    count: number,
    patience: Patience,
    after?: Position,
  ): Promise<Story[]> {
    const wanted = { since: clock() - WINDOW, count };
    const stories: Story[] = [];
    let { entries, horizon } = await timelines.of(caller, patience);
    if (after) {
      entries = entries.filter((entry) => latestFirst(entry, after) > 0);
      if (horizon && latestFirst(after, horizon) > 0) horizon = after;
    }
    for (;;) {
      await tell(caller, entries, wanted, stories);
      if (stories.length >= count || !horizon) return stories;
      ({ entries, horizon } = await timelines.after(caller, horizon));
    }
  }

  /** Its cursor is the hashes of what was shown, as the home page's is, so a new ranking repeats nothing. */
  async function ranked(caller: AsPerson, limit: number, patience: Patience, cursor?: string) {
    const shown = shownBefore(cursor);
    const recent = latest(caller, Math.max(RANKED, shown.size + limit + 1), patience);
    const stories = (await rank(caller, recent, patience)).filter(
      ({ entry }) => shown.size === 0 || !shown.has(entry.hash),
    );
    const hasMore = stories.splice(limit).length > 0;
    const chosen = stories.map(({ entry }) => ({ candidate: entry }));
    return { stories, next: hasMore ? cursorAfter(cursor, chosen) : null, degraded: patience.degraded };
  }

  return async (caller, { sort, limit, cursor }) => {
    const patience = new Patience(deadlineMs);
    if (sort === "ranked") return ranked(caller, limit, patience, cursor);
    // One more than the limit tells whether there is a next page.
    const stories = await latest(caller, limit + 1, patience, cursor ? positionIn(cursor) : undefined);
    const last = stories.splice(limit).length > 0 ? stories.at(-1) : undefined;
    return { stories, next: last ? cursorAt(last.entry) : null, degraded: patience.degraded };
  };
}
