import pg from "pg";
import type { Company } from "../support/company.ts";
import { CREATE_GRANTS } from "./sql-rights.ts";

/** What the SQL baselines read beside Foyer's own tables: the top 500, grants by subject, and everyone's spaces and reads. */
export async function fillBaselineTables(
  connectionString: string,
  company: Company,
  top: { id: string; score: number }[],
  readsEach: number,
): Promise<void> {
  const db = new pg.Client(connectionString);
  await db.connect();
  const pages = top.map(({ id, score }) => ({ ...company.pageRecord(Number(id.split("-")[1])), score }));
  await db.query(
    `create table baseline_pages as select *, 'Space ' || space as space_name, 'Name of ' || author as author_name
     from json_to_recordset($1) as (
       id text collate "C", title text, url text, space text collate "C", author text collate "C", score float8)`,
    [JSON.stringify(pages)],
  );
  await db.query(`
    ${CREATE_GRANTS}
    create table baseline_access (person text collate "C", space text collate "C");
    create table baseline_reads (person text collate "C", page text collate "C")`);
  const spaces = Array.from({ length: company.size.spaces }, (_, index) => index);
  for (const [index, person] of company.people.entries()) {
    const readable = spaces.filter((space) => company.mayRead(index, space));
    const read = [...company.readsOf(index, readsEach).keys()];
    await db.query("insert into baseline_access select $1, 'space-' || unnest($2::int[])", [
      person,
      readable,
    ]);
    await db.query("insert into baseline_reads select $1, 'page-' || unnest($2::int[])", [person, read]);
  }
  await db.query(`
    create index on baseline_pages (score desc);
    alter table baseline_access add primary key (person, space);
    alter table baseline_reads add primary key (person, page)`);
  await db.query("vacuum analyze");
  await db.end();
}
