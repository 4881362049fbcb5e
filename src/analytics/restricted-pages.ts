import { sql } from "kysely";
import { type Db, inSpaces } from "../platform/database/database.ts";
import type { ItemRef } from "../platform/item-ref.ts";

/** One restriction, with the pages of a space that have it as their own. */
export interface Restricted {
  subjects: ReadonlySet<string>;
  refs: ItemRef[];
}

/**
 * By space. A page's ancestors are in its space, so whoever passes all of a space's restrictions passes those of any
 * page in it. That spares loading the pages, which is far slower.
 */
export async function readRestrictedPages(
  db: Db,
  org: string,
  spaces?: string[],
): Promise<Map<string, Restricted[]>> {
  const { rows } = await sql<{ space: string; subjects: string[]; refs: ItemRef[] }>`
    select space, to_json(subjects) as subjects, json_agg(ref) as refs from (
      select space, restricted_to as subjects, ref from items where org = ${org} and restricted_to is not null
      union all
      select (select space from items where org = ${org} and ref = own.ref), subjects, ref
      from page_restrictions as own where org = ${org}
    ) as restricted where ${spaces ? inSpaces(spaces) : true} group by space, restricted.subjects`.execute(
    db,
  );
  const restricted = rows.map((row) => ({ ...row, subjects: new Set(row.subjects) }));
  return Map.groupBy(restricted, ({ space }) => space);
}
