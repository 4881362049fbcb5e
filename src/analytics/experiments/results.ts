import { SECOND, startOfHour } from "../../platform/clock.ts";
import { csvFile } from "../../platform/csv.ts";
import { json } from "../../platform/http/route.ts";
import type { Stores } from "../../platform/stores.ts";
import type { Warehouse } from "../../platform/warehouse/warehouse.ts";
import { LEAST_CROWD } from "../thresholds.ts";
import { type Comparison, compare, comparisonSchema, type Sums } from "./comparison.ts";
import { type Experiment, readExperiment } from "./experiments.ts";

const OF_EXPERIMENT =
  "org = {org:String} AND at >= {since:UInt32} AND experiment IN {experiments:Array(String)}";

// A click by someone who has had no impression is on a list from before the experiment.
const SUMS = `
  SELECT experiment, trial, count() AS people, sum(seen) AS impressions, sum(clicked) AS clicks,
    sum(seen * seen) AS impressionsSquared, sum(clicked * clicked) AS clicksSquared, sum(seen * clicked) AS products
  FROM (
    SELECT experiment, trial, sum(impressions) AS seen, sum(click) AS clicked
    FROM (
      SELECT experiment, trial, person, impressions, 0 AS click FROM home_impressions FINAL WHERE ${OF_EXPERIMENT}
      UNION ALL
      SELECT experiment, trial, person, 0, 1 FROM home_clicks FINAL WHERE ${OF_EXPERIMENT}
    )
    GROUP BY experiment, trial, person HAVING seen > 0
  )
  GROUP BY experiment, trial HAVING people >= ${LEAST_CROWD}`;

const NOBODY: Sums = {
  people: 0,
  impressions: 0,
  clicks: 0,
  impressionsSquared: 0,
  clicksSquared: 0,
  products: 0,
};

/** A variant counts as empty until it is a crowd. */
export async function readResults(
  warehouse: Warehouse,
  org: string,
  experiments: Experiment[],
): Promise<Comparison[]> {
  if (experiments.length === 0) return [];
  const since = startOfHour(Math.min(...experiments.map(({ startedAt }) => Date.parse(startedAt)))) / SECOND;
  const ids = experiments.map(({ id }) => id);
  const rows = await warehouse.select<Sums & { experiment: string; trial: boolean }>(SUMS, {
    org,
    since,
    experiments: ids,
  });
  const sumsOf = (id: string, inTrial: boolean) =>
    rows.find(({ experiment, trial }) => experiment === id && trial === inTrial) ?? NOBODY;
  return ids.map((id) => compare(sumsOf(id, false), sumsOf(id, true)));
}

/** The experiment with its results as JSON, or its variants as a CSV file. */
export async function respondWithResults(
  { db, warehouse }: Pick<Stores, "db" | "warehouse">,
  org: string,
  id: string,
  format: "json" | "csv",
): Promise<Response> {
  const experiment = await readExperiment(db, org, id);
  const [results] = (await readResults(warehouse, org, [experiment])) as [Comparison];
  if (format === "json") return json(JSON.stringify({ ...experiment, ...results }));
  return csvFile("experiment", Object.keys(comparisonSchema.shape.variants.element.shape), results.variants);
}
