import { sql } from "kysely";
import type { Db } from "../platform/database/database.ts";
import type { Page } from "../platform/keyset.ts";
import { lowered, type Search, type Source } from "./listing.ts";
import { listSubjects, type NamedSubject, subjectSources } from "./subjects.ts";

/** Past this many, a page fills sooner from everybody in the order of their names than from all members' names. */
export const MANY_MEMBERS = 2000;

/** Sorts after every name. */
const LAST = sql`${"\u{10ffff}"}::text collate "C"`;
const BARE_ID = lowered(sql`substr(member, strpos(member, ':') + 1)`);

/** Members who were deleted or have not arrived have no name, and come last. */
export async function listMembers(
  db: Db,
  org: string,
  group: string,
  search: Search,
): Promise<Page<NamedSubject>> {
  const members = sql`memberships where org = ${org} and group_id = ${group} and present`;
  // Scalar subqueries are always index lookups, even before the tables have statistics.
  const nameIn = (table: string, start: number) =>
    sql`(select name from ${sql.id(table)} where org = ${org} and id = substr(member, ${sql.lit(start)}) and not deleted)`;
  const name = sql`case when member like 'user:%' then ${nameIn("people", 6)} else ${nameIn("groups", 7)} end`;

  const { rows: beyond } = await sql`select from ${members} offset ${MANY_MEMBERS} limit 1`.execute(db);
  if (beyond.length === 0) {
    // `offset 0` has each name looked up once, and not again for the search and the order.
    const from = sql`(select member, ${name} as name from ${members} offset 0) as named where true`;
    const terms = { name: sql`coalesce(${lowered(sql`name`)}, ${LAST})`, others: [BARE_ID] };
    return listSubjects(db, [{ columns: sql`member as id, name`, from, terms }], search);
  }

  const named = Object.values(
    subjectSources(org, (subject) => sql`(select true from ${members} and member = ${subject})`),
  );
  // Looking for the unnamed takes a lookup for each member, unless a search narrows them first.
  const page = search.q ? undefined : await listSubjects(db, named, search);
  if (page?.next) return page;
  const unnamed: Source = {
    columns: sql`member as id, null::text as name`,
    from: sql`${members} and ${name} is null`,
    terms: { name: LAST, others: [BARE_ID] },
  };
  return listSubjects(db, [...named, unnamed], search);
}
