import { z } from "zod";
import { administersOrganisation } from "../../admin/authority.ts";
import type { Caller } from "../../identity/guards.ts";
import { type Clock, DAY } from "../../platform/clock.ts";
import { csvFile } from "../../platform/csv.ts";
import { id } from "../../platform/fields.ts";
import { json } from "../../platform/http/route.ts";
import { invalid, Problem } from "../../platform/problem.ts";
import type { Stores } from "../../platform/stores.ts";
import { updateCatalogCopies } from "../copies/copies.ts";
import { betweenErasures } from "../counting/erased-counts.ts";
import { answerTimes, questions, unansweredQuestions } from "./questions.ts";
import { activity, groups, risingPages, stalePages, topPages } from "./reading.ts";
import { countLeftOut, type Report } from "./report.ts";
import { passedRestrictions, scopeOf } from "./scope.ts";
import { emptySearches, home } from "./usage.ts";

export const REPORTS = {
  activity,
  "top-pages": topPages,
  "rising-pages": risingPages,
  "stale-pages": stalePages,
  questions,
  "answer-times": answerTimes,
  "unanswered-questions": unansweredQuestions,
  "empty-searches": emptySearches,
  home,
  groups,
};
export type ReportName = keyof typeof REPORTS;
export const REPORT_NAMES = Object.keys(REPORTS) as ReportName[];
export type RowOf<Name extends ReportName> = Awaited<ReturnType<(typeof REPORTS)[Name]["run"]>>[number];

export type ReportServices = Pick<Stores, "db" | "runPrepared" | "warehouse"> & { clock: Clock };

const USUAL_DAYS = 30;
const MAX_DAYS = 3660;

export const reportDay = z.iso
  .date({ error: "must be a date, such as 2026-03-14", abort: true })
  .refine((date) => date >= "1990" && date < "2100", "must be between 1990 and 2099");

export const reportQuery = z.object({
  from: reportDay
    .optional()
    .meta({ description: `The first day, in UTC. By default the period has ${USUAL_DAYS} days.` }),
  to: reportDay.optional().meta({ description: "The last day. Today by default." }),
  space: id.optional(),
  limit: z.coerce.number().int().min(1).max(10_000).default(20),
  format: z.enum(["json", "csv"]).default("json"),
});
export type ReportQuery = z.infer<typeof reportQuery>;

const dateOf = (time: number): string => new Date(time).toISOString().slice(0, 10);

function periodOf(query: Pick<ReportQuery, "from" | "to">, now: number) {
  const to = query.to ?? dateOf(now);
  const from = query.from ?? dateOf(Date.parse(to) - (USUAL_DAYS - 1) * DAY);
  const length = (Date.parse(to) - Date.parse(from)) / DAY + 1;
  if (length < 1) throw invalid({ field: "from", message: "must not be after the last day" });
  if (length > MAX_DAYS)
    throw invalid({ field: "from", message: `must be within ${MAX_DAYS} days of the last day` });
  return { from, to, days: Array.from({ length }, (_, index) => dateOf(Date.parse(from) + index * DAY)) };
}

export interface Reporter {
  from: string;
  to: string;
  /** How many of the covered items lack days of the period, because only a few people could open them. */
  countLeftOut(): Promise<number>;
  run<Name extends ReportName>(name: Name): Promise<RowOf<Name>[]>;
}

/** Works out once what the caller may see, for any number of reports. */
export async function openReports(
  services: ReportServices,
  caller: Caller,
  query: Omit<ReportQuery, "format">,
): Promise<Reporter> {
  const { db, warehouse, clock } = services;
  const { from, to, days } = periodOf(query, clock());
  const scope = await scopeOf(caller, query.space);
  const { org } = scope;
  // A restriction holds from the next request on, so the warehouse's copy cannot wait for the worker.
  const prepare = () => updateCatalogCopies(services, org).then(() => passedRestrictions(db, caller));
  // The reports on questions never ask the warehouse, and so need neither.
  let prepared: ReturnType<typeof prepare> | undefined;
  async function select<Row>(text: string, more = {}): Promise<Row[]> {
    prepared ??= prepare();
    const passed = await prepared;
    return warehouse.select<Row>(text, { ...scope, passed, from, to, ...more });
  }
  return {
    from,
    to,
    countLeftOut: () => countLeftOut(select),
    async run(name) {
      const { wholeOrganisation, run } = REPORTS[name] as Report;
      if (wholeOrganisation && !administersOrganisation(caller))
        throw new Problem(403, "This report is for the organisation's admins.");
      if (wholeOrganisation && query.space)
        throw invalid({ field: "space", message: "cannot narrow this report" });
      return betweenErasures(services, org, () =>
        run({ db, scope, from, to, days, limit: query.limit, select }),
      ) as never;
    },
  };
}

/** One report, as JSON or as a CSV file. */
export async function respondWithReport(
  services: ReportServices,
  caller: Caller,
  name: ReportName,
  query: ReportQuery,
): Promise<Response> {
  const { from, to, run } = await openReports(services, caller, query);
  const rows: Record<string, unknown>[] = await run(name);
  if (query.format === "json") return json(JSON.stringify({ from, to, rows }));
  return csvFile(`${name}-${from}-${to}`, Object.keys(REPORTS[name].row.shape), rows);
}
