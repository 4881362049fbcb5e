import { z } from "zod";
import type { Db } from "../../platform/database/database.ts";
import { isUnsecluded, itemsWithGaps, onUnsecludedDay, type Span } from "../counting/conditions.ts";
import type { Scope } from "./scope.ts";

export interface ReportRequest {
  db: Db;
  scope: Scope;
  /** The first and the last day, in UTC. */
  from: string;
  to: string;
  days: string[];
  limit: number;
  /** Runs a warehouse query, which may use the fragments below. */
  select<Row>(query: string, parameters?: Record<string, unknown>): Promise<Row[]>;
}

export interface Report<Row = Record<string, unknown>> {
  title: string;
  /** Its fields are the columns, in order. */
  row: z.ZodObject & z.ZodType<Row>;
  /** It cannot be narrowed to spaces, so it is not for space admins. */
  wholeOrganisation?: true;
  run(request: ReportRequest): Promise<Row[]>;
}

export function report<Shape extends z.ZodRawShape>(
  shape: Shape,
  definition: Omit<Report<z.infer<z.ZodObject<Shape>>>, "row">,
): Report<z.infer<z.ZodObject<Shape>>> {
  return { ...definition, row: z.object(shape) as never };
}

export const count = z.int();
export const day = z.iso.date();

export const OF_ORG = "org = {org:String}";
export const IN_DAYS = "day BETWEEN {from:Date} AND {to:Date}";
export const IN_PERIOD = "at >= {from:Date} AND at < {to:Date} + 1";
/** Rising pages look two weeks back, whatever the period. */
export const SPAN: Span = {
  db: "",
  ofOrg: OF_ORG,
  days: ["least({from:Date}, {to:Date} - 13)", "{to:Date}"],
};
const COVERED_ITEMS = `
  report_items FINAL WHERE ${OF_ORG} AND live AND space IN {spaces:Array(String)}
    AND ({passesAll:Bool} OR arrayAll(key -> key IN {passed:Array(String)}, restrictions))`;
export const VISIBLE_ITEMS = `${COVERED_ITEMS} AND ${isUnsecluded(SPAN)}`;
export const ON_OPEN_DAY = onUnsecludedDay(SPAN, "toDate(at)");
/** A set of a million hashes is built several times faster than one of refs. Each mention builds it anew. */
export const ON_VISIBLE = `cityHash64(item) IN (SELECT cityHash64(ref) FROM ${VISIBLE_ITEMS}) AND ${ON_OPEN_DAY}`;

/** It goes by where the last gap ends. Where a gap begins can be the day of somebody's first read. */
export async function countLeftOut(select: ReportRequest["select"]): Promise<number> {
  const [found] = await select<{ items: number }>(
    `SELECT count() AS items FROM ${COVERED_ITEMS}
       AND ref IN (SELECT item FROM ${itemsWithGaps(SPAN)} AND gaps[-1].2 > toUInt16({from:Date}))`,
  );
  return found?.items ?? 0;
}

/** One row for each day of the period, so that a quiet day is a zero and not a gap. */
export function everyDay<Values>(
  days: string[],
  rows: { day: string }[],
  quiet: Values,
): ({ day: string } & Values)[] {
  const byDay = new Map(rows.map((row) => [row.day, row]));
  return days.map((day) => ({ day, ...quiet, ...byDay.get(day) }));
}
