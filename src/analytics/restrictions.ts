import { hash } from "node:crypto";
import { type RawBuilder, sql } from "kysely";

/** A table of every restriction, the wiki's and Foyer's, with the page that has it as its own. */
export function restrictionsOf(org: string): RawBuilder<unknown> {
  return sql`(
    select space, restricted_to as subjects, ref from items where org = ${org} and restricted_to is not null
    union all
    select (select space from items where org = ${org} and ref = own.ref), subjects, ref
    from page_restrictions as own where org = ${org}
  ) as restricted`;
}

/** The pages below a restricted one share its set. */
const keys = new WeakMap<ReadonlySet<string>, string>();

/** Stands for a restriction in the warehouse, whose items name nobody. */
export function restrictionKey(org: string, subjects: ReadonlySet<string>): string {
  return keys.getOrInsertComputed(subjects, () =>
    hash("sha256", org + JSON.stringify([...subjects].sort()), "base64url").slice(0, 22),
  );
}
