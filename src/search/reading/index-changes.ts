import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import type { ItemRef } from "../../platform/item-ref.ts";
import { notFound } from "../../platform/problem.ts";
import type { Terms } from "../terms.ts";

/** Past this many changed documents it is cheaper to load the index afresh. */
const MAX_DELTA = 3000;

export type DocumentChange = [
  number: number,
  ref: ItemRef,
  title: string,
  space: string,
  topics: string[],
  boost: number,
  meaning: string | null,
  /** Only when they changed after the version asked for. */
  terms: Terms | null,
];

export interface IndexChanges {
  version: number;
  documents: DocumentChange[];
  /** In how many documents each term of the changed documents now is. */
  counts: [term: string, count: number][];
  /** For each wanted term, its blocks of postings. */
  postings: number[][][];
}

interface Request {
  org: string;
  model: string | undefined;
}

const versionOf = (org: string) =>
  sql`(select version from versions where org = ${org} and scope = 'search')`;

const documentColumns = (model: string | undefined) =>
  sql`number, ref, title, space, topics, boost, case when meaning_model = ${model ?? null} then meaning end`;

/** All but the postings, which are read as queries need them. */
export async function readWholeIndex(db: Db, { org, model }: Request): Promise<IndexChanges> {
  const { rows } = await sql<IndexChanges>`
    select ${versionOf(org)}, '[]'::json as postings,
      (select coalesce(json_agg(json_build_array(${documentColumns(model)}, null) order by number), '[]')
        from search_documents where org = ${org} and boost > 0) as documents,
      (select coalesce(json_agg(json_build_array(term, count)), '[]') from (
        select term, sum(size) as count from search_postings where org = ${org} group by term
      ) as counts) as counts`.execute(db);
  if (!rows[0]?.version) throw notFound("organisation");
  return rows[0];
}

/**
 * What changed after a version, and the wanted postings, in one snapshot. Nothing if too much changed, or if no
 * document is left from that version, as after a rebuild.
 */
export async function readIndexChanges(
  db: Db,
  { org, model }: Request,
  after: number,
  wanted: string[],
): Promise<IndexChanges | undefined> {
  const { rows } = await sql<IndexChanges>`
    with changed as (
      select * from search_documents where org = ${org} and version > ${after} order by version limit ${MAX_DELTA}
    )
    select ${versionOf(org)},
      (select coalesce(json_agg(json_build_array(${documentColumns(model)},
        case when terms_version > ${after} then json_build_object('terms', terms, 'impacts', impacts) end
      ) order by number), '[]') from changed) as documents,
      (select coalesce(json_agg(json_build_array(term, (
        select sum(size) from search_postings where org = ${org} and term = touched.term
      ))), '[]') from (
        select distinct unnest(string_to_array(terms, ' ')) collate "C" as term from changed where terms_version > ${after}
      ) as touched) as counts,
      (select coalesce(json_agg((
        select coalesce(json_agg(entries), '[]') from search_postings where org = ${org} and term = wanted.term
      ) order by place), '[]') from unnest(${wanted}::text[]) with ordinality as wanted (term, place)) as postings
    where (select count(*) from changed) < ${MAX_DELTA}
      and (select min(version) from search_documents where org = ${org}) <= ${after}`.execute(db);
  return rows[0];
}
