import { type RawBuilder, sql } from "kysely";
import { type Compare, type Filter, parse } from "scim2-parse-filter";
import { text } from "../platform/fields.ts";
import { ScimProblem, withoutSchema } from "./protocol.ts";

export type Condition = RawBuilder<boolean>;

export interface Filterable {
  value: RawBuilder<unknown>;
  /** `lowered` is caseless, for a value that is stored in small letters. */
  type: "exact" | "caseless" | "lowered" | "boolean" | "membership";
  /** Used for `eq` where comparing `value` would miss the indexes. */
  equals?(wanted: string): Condition;
}

/** By the attribute's path in lower case. */
export type Filterables = Map<string, Filterable>;

const STRING = /"(?:[^"\\]|\\.)*"/g;
const storable = text(1000);

function refuse(reason: string): never {
  throw new ScimProblem("invalidFilter", `filter: ${reason}`);
}

/** Strings are decoded here and numbered for the parser, which doubles their backslashes. */
export function parseFilter(source: string): Filter {
  const strings: string[] = [];
  function restore(filter: Filter): Filter {
    if ("filters" in filter) return { ...filter, filters: filter.filters.map(restore) };
    if (filter.op === "not") return { ...filter, filter: restore(filter.filter) };
    if (filter.op === "[]") return { ...filter, valFilter: restore(filter.valFilter) };
    if (filter.op === "pr" || typeof filter.compValue !== "string") return filter;
    return { ...filter, compValue: strings[Number(filter.compValue)] as string };
  }
  try {
    const numbered = source.replace(STRING, (quoted) => `"${strings.push(JSON.parse(quoted)) - 1}"`);
    // The parser takes exponential time over line breaks in a string that is never closed.
    return restore(parse(numbered.replace(/\s/g, " ")));
  } catch {
    refuse('must have the form: userName eq "ann@example.com"');
  }
}

const SIGNS = { eq: "=", ne: "is distinct from", gt: ">", ge: ">=", lt: "<", le: "<=" };

function compare({ value, type, equals }: Filterable, { op, attrPath, compValue }: Compare): Condition {
  if (type === "boolean") {
    if (typeof compValue !== "boolean" || (op !== "eq" && op !== "ne"))
      refuse(`${attrPath} takes eq or ne, and true or false`);
    return sql`${value} ${sql.raw(SIGNS[op])} ${compValue}`;
  }
  if (typeof compValue !== "string" || (compValue.trim() && !storable.safeParse(compValue).success))
    refuse(`${attrPath} must be compared with text in double quotes`);
  if (op === "eq" && equals) return equals(compValue);
  if (type === "membership") refuse(`${attrPath} takes only eq and pr`);
  const fold = (side: unknown) => (type === "exact" ? sql`${side}::text` : sql`lower(${side})`);
  const folded = type === "lowered" ? value : fold(value);
  if (op !== "co" && op !== "sw" && op !== "ew")
    return sql`${folded} ${sql.raw(SIGNS[op])} ${fold(compValue)}`;
  const literal = compValue.replace(/[\\%_]/g, "\\$&");
  return sql`${folded} like ${fold(`${op === "sw" ? "" : "%"}${literal}${op === "ew" ? "" : "%"}`)}`;
}

export function toCondition(filter: Filter, attributes: Filterables, parent = ""): Condition {
  const inner = (part: Filter) => toCondition(part, attributes, parent);
  if ("filters" in filter) return sql`(${sql.join(filter.filters.map(inner), sql.raw(` ${filter.op} `))})`;
  if (filter.op === "not") return sql`(${inner(filter.filter)}) is not true`;
  const path = parent + withoutSchema(filter.attrPath);
  if (filter.op === "[]") return toCondition(filter.valFilter, attributes, `${path}.`);
  const attribute =
    attributes.get(path.toLowerCase()) ??
    attributes.get(`${path.toLowerCase()}.value`) ??
    refuse(`${path} cannot be filtered by`);
  return sql`(${filter.op === "pr" ? sql`${attribute.value} is not null` : compare(attribute, filter)})`;
}
