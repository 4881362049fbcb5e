import { sql } from "kysely";
import type { Grant } from "../catalog/records.ts";
import { anyOf, type Db } from "../platform/database/database.ts";
import { notFound } from "../platform/problem.ts";
import type { Person } from "./viewer.ts";

export interface Space {
  id: string;
  name: string;
  grants: Grant[];
}

export interface AccessChanges {
  version: number;
  id: string;
  name: string;
  settings: unknown;
  spaces: (Space & { deleted: boolean })[];
  people: (Person & { active: boolean })[];
  links: { member: string; group_id: string; present: boolean }[];
}

/**
 * What changed after a version, and the wanted people. It is one statement and so one snapshot: no mix
 * of old grants and new memberships can give a right that never held. A first load leaves out the other
 * people, so it is quick however many there are.
 */
export async function readAccessChanges(
  db: Db,
  org: string,
  after: number,
  wanted: string[],
): Promise<AccessChanges> {
  const changed = after > 0 ? sql`version > ${after}` : sql`false`;
  const firstLoad = after > 0 ? sql`false` : sql`present and member like 'group:%'`;
  const { rows } = await sql<AccessChanges>`
    select id, name, settings,
      (select version from versions where org = ${org} and scope = 'access'),
      (select coalesce(json_agg(changes), '[]') from (
        select id, name, grants, deleted from spaces where org = ${org} and version > ${after}
      ) as changes) as spaces,
      (select coalesce(json_agg(changes), '[]') from (
        select id, name, admin, guest, active and not deleted as active from people
        where org = ${org} and id = any(${wanted}::text[] || array(select id from people where org = ${org} and ${changed}))
      ) as changes) as people,
      (select coalesce(json_agg(changes), '[]') from (
        select member, group_id, present from memberships where org = ${org} and (${changed} or ${firstLoad})
        union all
        select member, group_id, present from memberships
        where org = ${org} and present and member = ${anyOf(wanted.map((id) => `user:${id}`))}
      ) as changes) as links
    from organisations where org = ${org}`.execute(db);
  if (!rows[0]) throw notFound("organisation");
  return rows[0];
}
