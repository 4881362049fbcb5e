import { SECOND, startOfHour } from "../../platform/clock.ts";
import { csvFile } from "../../platform/csv.ts";
import { json } from "../../platform/http/route.ts";
import type { Stores } from "../../platform/stores.ts";
import type { Warehouse } from "../../platform/warehouse/warehouse.ts";
import { LEAST_CROWD } from "../thresholds.ts";
import { type Comparison, compare, comparisonSchema, type Sums } from "./comparison.ts";
import { type Experiment, readExperiment } from "./experiments.ts";

const OF_EXPERIMENT = "org = {org:String} AND at >= {since:UInt32} AND experiment = {experiment:String}";

// A click by someone who has had no impression is on a list from before the experiment.
const SUMS = `
  SELECT trial, count() AS people, sum(seen) AS impressions, sum(clicked) AS clicks,
    sum(seen * seen) AS impressionsSquared, sum(clicked * clicked) AS clicksSquared, sum(seen * clicked) AS products
  FROM (
    SELECT trial, sum(impressions) AS seen, sum(click) AS clicked
    FROM (
      SELECT trial, person, impressions, 0 AS click FROM home_impressions FINAL WHERE ${OF_EXPERIMENT}
      UNION ALL
      SELECT trial, person, 0, 1 FROM home_clicks FINAL WHERE ${OF_EXPERIMENT}
    )
    GROUP BY trial, person HAVING seen > 0
  )
  GROUP BY trial HAVING people >= ${LEAST_CROWD}`;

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
  { id, startedAt }: Experiment,
): Promise<Comparison> {
  const since = startOfHour(Date.parse(startedAt)) / SECOND;
  const rows = await warehouse.select<Sums & { trial: boolean }>(SUMS, { org, since, experiment: id });
  return compare(rows.find(({ trial }) => !trial) ?? NOBODY, rows.find(({ trial }) => trial) ?? NOBODY);
}

/** The experiment with its results as JSON, or its variants as a CSV file. */
export async function respondWithResults(
  { db, warehouse }: Pick<Stores, "db" | "warehouse">,
  org: string,
  id: string,
  format: "json" | "csv",
): Promise<Response> {
  const experiment = await readExperiment(db, org, id);
  const results = await readResults(warehouse, org, experiment);
  if (format === "json") return json(JSON.stringify({ ...experiment, ...results }));
  return csvFile("experiment", Object.keys(comparisonSchema.shape.variants.element.shape), results.variants);
}
