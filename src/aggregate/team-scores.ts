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
export const LEAST_TEAM_READERS = 3;

const TEAM_LISTS = `
  WITH members AS (
    SELECT DISTINCT team, person
    FROM (SELECT group_id, person FROM catalog_members FINAL WHERE org IN {orgs:Array(String)} AND present) AS direct
    INNER JOIN (
      SELECT team, group_id FROM system.one ARRAY JOIN {teams:Array(UInt32)} AS team, {groups:Array(String)} AS group_id
    ) AS nesting USING group_id
  ), scored AS (
    SELECT org, team, item, ${SCORE_COLUMNS}
    FROM contributions(orgs = {orgs:Array(String)}, since = {since:UInt32}) AS engaged
    INNER JOIN members USING person
    WHERE hour <= {hour:UInt32}
    GROUP BY org, team, item
    HAVING viewers >= ${LEAST_TEAM_READERS} AND score > 0
  )
  SELECT team, (item, score, viewers, likes, comment_count) AS entry
  FROM (${CURRENT_PAGES}) AS pages INNER JOIN scored ON scored.item = pages.ref
  ORDER BY score DESC, item
  LIMIT ${LIST_LENGTH} BY team`;

/** The shared formula over the members' activity alone. Each team is given as a group and all the groups within it. */
export async function scoreTeams(
  warehouse: Warehouse,
  tenant: Tenant,
  teams: string[][],
  now: number,
): Promise<ScoredEntry[][]> {
  const rows = await warehouse.select<{ team: number; entry: ScoredEntry }>(TEAM_LISTS, {
    ...scoreParameters([tenant], WEEK, now),
    teams: teams.flatMap((groups, team) => groups.map(() => team)),
    groups: teams.flat(),
  });
  const lists = teams.map((): ScoredEntry[] => []);
  for (const { team, entry } of rows) lists[team]?.push(entry);
  return lists;
}
