import { sql } from "kysely";
import type { Versions } from "../catalog/versions.ts";
import type { Db } from "../platform/database/database.ts";
import type { ItemRef } from "../platform/item-ref.ts";
import { notFound } from "../platform/problem.ts";

/** Past this many changes of one kind it is cheaper to drop what is held and load it again on demand. */
export const MAX_DELTA = 1000;

export interface ItemRow {
  ref: ItemRef;
  current: boolean;
  title: string;
  url: string;
  space: string;
  space_name: string | null;
  author: string;
  author_name: string | null;
  parent: ItemRef | null;
  restricted_to: string[] | null;
  restricted_in_foyer: string[] | null;
  topics: string[];
  updated_at: string;
}

export interface ItemChanges {
  versions: Versions;
  changed_items: number;
  items: ItemRow[];
  people: { id: string; name: string | null }[];
  spaces: { id: string; name: string }[];
}

/** The wanted items and those changed after a version, each with its ancestors, and changed names: one snapshot. */
export async function readItemChanges(
  db: Db,
  org: string,
  after: Pick<Versions, "access" | "items">,
  wanted: ItemRef[],
): Promise<ItemChanges> {
  // `limit 1` and the scalar subqueries keep every step an index lookup, whatever the statistics say.
  const { rows } = await sql<ItemChanges>`
    with recursive changed as (
      select ref from items where org = ${org} and version > ${after.items} order by version limit ${MAX_DELTA}
    ), needed as (
      select ref from (select ref from changed union select unnest(${wanted}::text[]) collate "C") as start
      union
      select (select parent from items where org = ${org} and ref = needed.ref) from needed where ref is not null
    )
    select
      (select json_object_agg(scope, version) from versions where org = ${org}) as versions,
      (select count(*) from changed) as changed_items,
      (select coalesce(json_agg(item), '[]') from needed, lateral (
        select ref, status = 'current' and not deleted as current, title, url, space, author, parent,
          restricted_to, topics, updated_at,
          (select subjects from page_restrictions where org = ${org} and ref = items.ref) as restricted_in_foyer,
          (select name from spaces where org = ${org} and id = items.space) as space_name,
          (select name from people where org = ${org} and id = items.author and not deleted) as author_name
        from items where org = ${org} and ref = needed.ref limit 1
      ) as item) as items,
      (select coalesce(json_agg(person), '[]') from (
        select id, case when not deleted then name end as name from people
        where org = ${org} and version > ${after.access} order by version limit ${MAX_DELTA}
      ) as person) as people,
      (select coalesce(json_agg(space), '[]') from (
        select id, name from spaces where org = ${org} and version > ${after.access} order by version limit ${MAX_DELTA}
      ) as space) as spaces`.execute(db);
  if (!rows[0]?.versions) throw notFound("organisation");
  return rows[0];
}
