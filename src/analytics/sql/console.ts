import { parse, parseNumberAndBigInt, stringify } from "lossless-json";
import { toCsv } from "../../platform/csv.ts";
import { invalid } from "../../platform/problem.ts";
import { literal } from "../../platform/warehouse/names.ts";
import type { Warehouse } from "../../platform/warehouse/warehouse.ts";
import type { SqlRequest } from "./request.ts";

const FORMATS = {
  table: "PrettyCompactNoEscapesMonoBlock",
  csv: "JSONCompactEachRowWithNames",
  json: "JSONEachRow",
};

function refuse(message: string): never {
  throw invalid({ field: "query", message });
}

/**
 * In read-only mode chDB still runs several statements, writes `INTO OUTFILE` and reads with the function `file`.
 * So the engine first parses the query as one statement, and its own spelling of that is checked and run.
 */
async function confined(warehouse: Warehouse, query: string): Promise<string> {
  const parsed = await warehouse.runReadOnly(
    `SELECT formatQuerySingleLine(${literal(query)}) AS statement, normalizeQuery(statement) AS outline`,
    "JSONEachRow",
  );
  const { statement, outline } = JSON.parse(parsed) as { statement: string; outline: string };
  if (!/^(\(|SELECT|WITH|DESCRIBE|SHOW|EXPLAIN)/.test(statement))
    refuse("must be one SELECT, DESCRIBE, SHOW or EXPLAIN");
  if (/\b(out)?file\b/i.test(outline)) refuse("must not read or write files, or use `file` as a name");
  if (/\b(SETTINGS|FORMAT)\b/.test(outline)) refuse("must not have a SETTINGS or FORMAT clause");
  return statement;
}

/** Runs the operator's query, which can change nothing, and returns the result as text. */
export async function runSql(warehouse: Warehouse, { query, format }: SqlRequest): Promise<string> {
  const output = await warehouse.runReadOnly(await confined(warehouse, query), FORMATS[format]);
  if (format !== "csv") return output;
  const lines = output
    .split("\n")
    .filter(Boolean)
    .map((line) => parse(line, null, parseNumberAndBigInt) as unknown[]);
  const flat = (cell: unknown) => (cell && typeof cell === "object" ? stringify(cell) : cell);
  return toCsv(
    lines.map((line) => line.map(flat)),
    { bom: false },
  );
}
