import { DAY, MINUTE } from "../../platform/clock.ts";
import { appearsAt, type History, type PastEvent } from "./history.ts";
import { rankingTimeOf, SHOWN, type ShownList } from "./replay.ts";

const VISIT_ENDS_AFTER = 30 * MINUTE;
const READS_REMEMBERED = 90 * DAY;

export interface Quality {
  /** The visits that opened a page which could have been shown. The others say nothing about the order. */
  visits: number;
  /** The mean nDCG: 1 if the opened pages always stood at the top, and 0 if they were never shown. */
  ndcg: number;
}

/** The pages first opened in a visit. The person's events are in the order of time. */
function openedIn(start: number, events: PastEvent[]): Set<string> {
  const known = new Set<string>();
  const opened = new Set<string>();
  let activeAt = start;
  for (const { at, type, page } of events) {
    if (at - activeAt > VISIT_ENDS_AFTER) break;
    activeAt = Math.max(activeAt, at);
    if (type === "view" && at >= start - READS_REMEMBERED) (at < start ? known : opened).add(page);
  }
  return new Set([...opened].filter((page) => !known.has(page)));
}

function gainOf(hits: boolean[]): number {
  return hits.slice(0, SHOWN).reduce((gain, isHit, place) => gain + Number(isHit) / Math.log2(place + 2), 0);
}

/** Compares each list with what the person really opened next. */
export function qualityOf(lists: ShownList[], history: History): Quality {
  const pageById = new Map(history.pages.map((page) => [page.id, page]));
  const eventsOf = Map.groupBy(history.events, ({ user }) => user);

  const scores = lists.flatMap(({ at, user, pages }) => {
    const wanted = [...openedIn(at, eventsOf.get(user) ?? [])].filter((id) => {
      const page = pageById.get(id);
      return page && page.author !== user && appearsAt(page) < rankingTimeOf(at);
    });
    if (wanted.length === 0) return [];
    return gainOf(pages.map((id) => wanted.includes(id))) / gainOf(wanted.map(() => true));
  });
  return {
    visits: scores.length,
    ndcg: scores.reduce((sum, score) => sum + score, 0) / (scores.length || 1),
  };
}
