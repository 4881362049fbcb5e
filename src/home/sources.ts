import { LIST_LENGTH, type ListName } from "../aggregate/scores.ts";
import type { Ranking, TopLists } from "../aggregate/top-lists.ts";
import type { AsPerson } from "../permissions/permissions.ts";
import type { Patience } from "../platform/deadline.ts";
import type { PageCandidate, Source } from "./candidate.ts";
import type { RecentPages } from "./recent-pages.ts";

export interface Narrowing {
  space?: string | undefined;
  topic?: string | undefined;
  /** Only what trends in this team. */
  group?: string | undefined;
}

export function listFor({ space, topic }: Narrowing): ListName {
  if (space) return `space:${space}`;
  return topic ? `topic:${topic}` : "all";
}

/** Bounds the lists that one request loads. Pages of the other spaces still come from the later sources. */
const MAX_MERGED_SPACES = 50;
const MERGED_STRETCH = 100;

/** Merges lists that are sorted by score, a stretch at a time, because most requests need only the first. */
function* mergeByScore(lists: (readonly PageCandidate[])[]): Generator<PageCandidate[]> {
  const readers = lists.map((list) => ({ list, position: 0 }));
  let stretch: PageCandidate[] = [];
  for (;;) {
    let best: PageCandidate | undefined;
    let bestReader: (typeof readers)[number] | undefined;
    for (const reader of readers) {
      const head = reader.list[reader.position];
      if (head && (!best || head.score > best.score)) {
        best = head;
        bestReader = reader;
      }
    }
    if (!best || !bestReader) break;
    bestReader.position++;
    if (stretch.push(best) === MERGED_STRETCH) {
      yield stretch;
      stretch = [];
    }
  }
  yield stretch;
}

interface FallbackRequest {
  caller: AsPerson;
  narrowing: Narrowing;
  week: Ranking<PageCandidate> | undefined;
  followedSpaces: ReadonlySet<string> | undefined;
  excludedSpaces: ReadonlySet<string>;
  patience: Patience;
}

/** What follows the trending list. Ranked sources may fail and leave a gap; recent pages come from the database. */
export async function* fallbacks(
  { quarterLists, recentPages }: { quarterLists: TopLists<PageCandidate>; recentPages: RecentPages },
  { caller, narrowing, week, followedSpaces, excludedSpaces, patience }: FallbackRequest,
): AsyncGenerator<[Source, readonly PageCandidate[]]> {
  const readable = narrowing.space ? [narrowing.space] : caller.viewer.spacesAs("reader");
  const spaces = readable.filter((space) => !excludedSpaces.has(space));
  if (spaces.length === 0) return;

  async function* ownSpaces(ranking: Ranking<PageCandidate> | undefined, source: Source) {
    if (!ranking || narrowing.space) return;
    // A topic's list that was not cut short already has all of the topic that the spaces' lists have.
    if (narrowing.topic && (await ranking.list(listFor(narrowing), patience)).length < LIST_LENGTH) return;
    const own = new Set(spaces.map((space) => `space:${space}`));
    const names = [...ranking.names].filter((name) => own.has(name)).slice(0, MAX_MERGED_SPACES);
    const lists = await Promise.all(names.map((name) => ranking.list(name, patience)));
    for (const stretch of mergeByScore(lists)) yield [source, stretch] as [Source, PageCandidate[]];
  }

  yield* ownSpaces(week, "space");

  const quarter = await patience.waitFor("ranking", quarterLists.read(caller, patience));
  if (quarter) yield ["popular", await quarter.list(listFor(narrowing), patience)];
  yield* ownSpaces(quarter, "popular");

  const followed = spaces.filter((space) => followedSpaces?.has(space));
  const others = spaces.filter((space) => !followedSpaces?.has(space));
  for await (const stretch of recentPages(caller, followed, narrowing.topic)) yield ["followed", stretch];
  for await (const stretch of recentPages(caller, others, narrowing.topic)) yield ["recent", stretch];
}
