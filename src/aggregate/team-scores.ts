import type { Warehouse } from "../platform/warehouse/warehouse.ts";
import {
  CURRENT_PAGES,
  LIST_LENGTH,
  SCORE_COLUMNS,
  type ScoredEntry,
  scoreParameters,
  type Tenant,
  WEEK,
} from "./scores.ts";

/** With fewer, a page on a team's list would come close to telling who read it. */
const LEAST_TEAM_READERS = 3;

/** The people whose activity in one week counts for one team. */
export interface Panel {
  team: number;
  /** Its Monday, in days since 1970. */
  week: number;
  people: string[];
}

const COUNTED = "SELECT id FROM catalog_people FINAL WHERE org IN {orgs:Array(String)} AND counts";

// While the copy of the catalog lags, a panel would be scored less one person. Its team waits instead.
const TEAM_LISTS = `
  WITH panels AS (
    SELECT team, week, person FROM system.one
    ARRAY JOIN {teams:Array(UInt32)} AS team, {weeks:Array(UInt16)} AS week, {people:Array(String)} AS person
  ), scored AS (
    SELECT org, team, item, ${SCORE_COLUMNS}
    FROM (
      SELECT *, toUInt16(toMonday(day)) AS week FROM contributions(orgs = {orgs:Array(String)}, since = {since:UInt32})
    ) AS engaged
    INNER JOIN panels USING (person, week)
    WHERE hour <= {hour:UInt32} AND team NOT IN (SELECT team FROM panels WHERE person NOT IN (${COUNTED}))
    GROUP BY org, team, item
    HAVING viewers >= ${LEAST_TEAM_READERS} AND score > 0
  )
  SELECT team, (item, score, viewers, likes, comment_count) AS entry
  FROM (${CURRENT_PAGES}) AS pages INNER JOIN scored ON scored.item = pages.ref
  ORDER BY score DESC, item
  LIMIT ${LIST_LENGTH} BY team`;

/** Whoever viewed anything on the days of the window. */
export async function recentReaders(warehouse: Warehouse, tenant: Tenant, now: number): Promise<Set<string>> {
  const rows = await warehouse.select<{ person: string }>(
    `SELECT DISTINCT person FROM daily_firsts
     WHERE org IN {orgs:Array(String)} AND day >= toDate(toDateTime({since:UInt32})) AND type = 'view' AND person IN (${COUNTED})`,
    scoreParameters([tenant], WEEK, now),
  );
  return new Set(rows.map(({ person }) => person));
}

/** The shared formula over each team's panels alone. */
export async function scoreTeams(
  warehouse: Warehouse,
  tenant: Tenant,
  panels: Panel[],
  now: number,
): Promise<Map<number, ScoredEntry[]>> {
  const rows = await warehouse.select<{ team: number; entry: ScoredEntry }>(TEAM_LISTS, {
    ...scoreParameters([tenant], WEEK, now),
    teams: panels.flatMap(({ team, people }) => people.map(() => team)),
    weeks: panels.flatMap(({ week, people }) => people.map(() => week)),
    people: panels.flatMap(({ people }) => people),
  });
  const lists = new Map<number, ScoredEntry[]>();
  for (const { team, entry } of rows) lists.getOrInsert(team, []).push(entry);
  return lists;
}
