import type { Settings } from "../catalog/settings-schema.ts";
import { HOUR, MINUTE, SECOND, startOfHour } from "../platform/clock.ts";
import type { ItemRef } from "../platform/item-ref.ts";
import type { Warehouse } from "../platform/warehouse/warehouse.ts";

export interface Window {
  name: "week" | "quarter";
  /** Hourly buckets, the current one included. */
  hours: number;
  halfLifeHours(settings: Settings): number;
  /** How long its lists are served before a request has them rebuilt. A new hour always does. */
  maxAgeMs: number;
}

/** The trending lists. A worker keeps them fresh. */
export const WEEK: Window = {
  name: "week",
  hours: 168,
  halfLifeHours: ({ ranking }) => ranking.halfLifeHours,
  maxAgeMs: HOUR,
};

/** A fallback that reads thirteen times as much, so it is ranked only when someone gets that far. */
export const QUARTER: Window = {
  name: "quarter",
  hours: 90 * 24,
  halfLifeHours: () => 168,
  maxAgeMs: 10 * MINUTE,
};

export const LIST_LENGTH = 500;

/** What a list is of: the whole organisation, a space or a topic. */
export type ListName = "all" | `space:${string}` | `topic:${string}`;

export type ScoredEntry = [item: ItemRef, score: number, viewers: number, likes: number, comments: number];

export interface ScoredList {
  org: string;
  list: ListName;
  best: number;
  /** `ScoredEntry[]` as JSON, best first. It goes to the cache without being parsed. */
  entries: string;
}

// `buckets` holds whole numbers sorted by hour, so the same events give the same score to the last digit.
const TOP_LISTS = `
  WITH scored AS (
    SELECT org, item,
      sumMap([intDiv({hour:UInt32} - toUInt32(hour), 3600)], [viewer], [liker], [commenter]) AS buckets,
      indexOf({orgs:Array(String)}, org) AS tenant,
      arraySum(arrayMap(
        (age, v, l, c) -> exp2(-age / {halfLives:Array(Float64)}[tenant]) * (
          v * {viewerWeights:Array(Float64)}[tenant]
          + l * {likeWeights:Array(Float64)}[tenant]
          + c * {commenterWeights:Array(Float64)}[tenant]),
        buckets.1, buckets.2, buckets.3, buckets.4)) AS score,
      toUInt32(uniqExactIf(person, viewer)) AS viewers,
      toUInt32(sum(liker)) AS likes,
      toUInt32(sum(comments)) AS comment_count
    FROM contributions(orgs = {orgs:Array(String)}, since = {since:UInt32})
    WHERE hour <= {hour:UInt32}
    GROUP BY org, item
    HAVING min(person) != max(person) AND score > 0
  )
  SELECT org, list, max(score) AS best,
    toJSONString(arraySort(
      entry -> (-entry.2, entry.1), groupArray((item, score, viewers, likes, comment_count)))) AS entries
  FROM (
    SELECT scored.org AS org, item, score, viewers, likes, comment_count,
      arrayJoin(arrayConcat(['all', concat('space:', space)], arrayMap(topic -> concat('topic:', topic), topics))) AS list
    FROM (
      SELECT org, ref, space, topics FROM catalog_items FINAL
      WHERE org IN {orgs:Array(String)} AND startsWith(ref, 'page:') AND current
        AND concat(org, space) NOT IN {excluded:Array(String)}
    ) AS pages
    INNER JOIN scored ON scored.org = pages.org AND scored.item = pages.ref
    ORDER BY score DESC, item
    LIMIT ${LIST_LENGTH} BY org, list
  )
  GROUP BY org, list`;

/** Every list of many organisations, each with its own settings, in one query. */
export function scoreLists(
  warehouse: Warehouse,
  tenants: { org: string; settings: Settings }[],
  window: Window,
  now: number,
): Promise<ScoredList[]> {
  const hour = startOfHour(now);
  const rankings = tenants.map(({ settings }) => settings.ranking);
  return warehouse.select<ScoredList>(TOP_LISTS, {
    hour: hour / SECOND,
    since: (hour - (window.hours - 1) * HOUR) / SECOND,
    orgs: tenants.map(({ org }) => org),
    halfLives: tenants.map(({ settings }) => window.halfLifeHours(settings)),
    viewerWeights: rankings.map(({ viewerWeight }) => viewerWeight),
    likeWeights: rankings.map(({ likeWeight }) => likeWeight),
    commenterWeights: rankings.map(({ commenterWeight }) => commenterWeight),
    excluded: tenants.flatMap(({ org, settings }) =>
      settings.ranking.excludedSpaces.map((space) => org + space),
    ),
  });
}
