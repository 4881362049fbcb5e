import type { Warehouse } from "../../platform/warehouse/warehouse.ts";
import type { PersonalData } from "../../privacy/personal-data.ts";

const OWN = "WHERE org = {org:String} AND person = {person:String}";
const HOUR = "formatDateTime(at, '%FT%TZ') AS hour";

/** Erasure finds these tables by their columns. The pages that a person clicked are among their views already. */
export function usageData(warehouse: Warehouse): PersonalData {
  return {
    export: async (subject) => ({
      homePage: await warehouse.select(
        `SELECT ${HOUR}, sum(impressions) AS impressions, sum(clicks) AS clicks FROM (
           SELECT at, impressions, 0 AS clicks FROM home_impressions FINAL ${OWN}
           UNION ALL SELECT at, 0, 1 FROM home_clicks FINAL ${OWN}
         ) GROUP BY at ORDER BY at`,
        { ...subject },
      ),
      searchesThatFoundNothing: await warehouse.select(
        `SELECT ${HOUR}, words FROM empty_searches FINAL ${OWN} ORDER BY at`,
        { ...subject },
      ),
    }),
  };
}
