import type { JSX } from "hono/jsx/jsx-runtime";
import type { LoggedEntry } from "../../admin/audit-log.ts";
import type { NameOf } from "../../admin/subjects.ts";
import type { Grant } from "../../catalog/records.ts";
import { inWords } from "./common.ts";
import { grantChanges } from "./grant-review.tsx";
import { someOf, subjectName } from "./parts.tsx";

const SHOWN = 8;
const SUBJECT_LISTS = ["members", "restrictedTo", "restrictedInFoyer"];

/** A value is a text, or a list of subjects whose names are still to be looked up. Absent is not shown. */
type Value = string | string[] | undefined;
type Line = { label: string | string[]; before: Value; after: Value };

function asValue(field: string, value: unknown): Value {
  if (value === undefined) return undefined;
  if (value === null) return "none";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (!Array.isArray(value)) return typeof value === "object" ? JSON.stringify(value) : String(value);
  if (SUBJECT_LISTS.includes(field)) return value.length > 0 ? value : "nobody";
  return someOf(value.map(String)) || "none";
}

/** What an entry changed, a line for each field and each grant. The export holds the values in full. */
export function linesOf({ before, after }: LoggedEntry): Line[] {
  return Object.keys({ ...before, ...after }).flatMap((field): Line[] => {
    const [was, is] = [before?.[field], after?.[field]];
    if (field === "grants") {
      return grantChanges((was ?? []) as Grant[], (is ?? []) as Grant[]).map(({ subject, from, to }) => ({
        label: [subject],
        before: from,
        after: to,
      }));
    }
    if (field === "members") {
      const some = (members: unknown) => (Array.isArray(members) && members.length > 0 ? members : undefined);
      return [{ label: "Members", before: some(was), after: some(is) }];
    }
    // What a new or deleted record did not have is noise.
    if ((!before || !after) && (was ?? is ?? false) === false && field !== "active") return [];
    return [{ label: inWords(field), before: asValue(field, was), after: asValue(field, is) }];
  });
}

export function subjectsIn(lines: Line[]): string[] {
  const values = lines.slice(0, SHOWN).flatMap(({ label, before, after }) => [label, before, after]);
  return values.flatMap((value) => (Array.isArray(value) ? value.slice(0, SHOWN) : []));
}

export function Changes({ lines, nameOf }: { lines: Line[]; nameOf: NameOf }): JSX.Element {
  const text = (value: Value) =>
    Array.isArray(value) ? someOf(value.slice(0, SHOWN).map(nameOf).map(subjectName), value.length) : value;
  return (
    <ul class="changes">
      {lines.slice(0, SHOWN).map(({ label, before, after }) => (
        <li>
          <bdi class="muted">{text(label)}</bdi> {before && <del>{text(before)}</del>}{" "}
          {after && <ins>{text(after)}</ins>}
        </li>
      ))}
      {lines.length > SHOWN && <li class="muted">and {lines.length - SHOWN} more, in the export</li>}
    </ul>
  );
}
