import { sql } from "kysely";
import { type Db, inSpaces } from "../platform/database/database.ts";
import type { ItemRef } from "../platform/item-ref.ts";

/** The pages of one space that have a restriction of their own. A page's ancestors are in its space. */
export interface RestrictedPages {
  space: string;
  refs: ItemRef[];
  /** Each different one once. Whoever passes them all passes those of any page and its ancestors. */
  restrictions: ReadonlySet<string>[];
}

/** Far quicker than loading the pages with their ancestors, and often enough to decide on a whole space. */
export async function readRestrictedPages(
  db: Db,
  org: string,
  spaces?: string[],
): Promise<RestrictedPages[]> {
  const { rows } = await sql<{ space: string; subjects: string[]; refs: ItemRef[] }>`
    select space, to_json(subjects) as subjects, json_agg(ref) as refs from (
      select space, restricted_to as subjects, ref from items where org = ${org} and restricted_to is not null
      union all
      select (select space from items where org = ${org} and ref = own.ref), subjects, ref
      from page_restrictions as own where org = ${org}
    ) as restricted where ${spaces ? inSpaces(spaces) : true} group by space, restricted.subjects`.execute(
    db,
  );
  return [...Map.groupBy(rows, ({ space }) => space)].map(([space, own]) => ({
    space,
    refs: own.flatMap(({ refs }) => refs),
    restrictions: own.map(({ subjects }) => new Set(subjects)),
  }));
}
