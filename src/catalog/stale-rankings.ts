import { sql } from "kysely";
import { anyOf, type Db } from "../platform/database/database.ts";

export interface StaleRanking {
  org: string;
  revision: number;
}

/** Call it last in a transaction: it locks a row that the consumer of events writes too. */
export async function markRankingsStale(db: Db, orgs: string[]): Promise<void> {
  // Sorted, so that two writers lock rows in the same order.
  await sql`
    insert into stale_rankings (org) select distinct unnest(${orgs}::text[]) order by 1
    on conflict (org) do update set revision = excluded.revision`.execute(db);
}

/** Claims organisations for one worker. The claim of a worker that died lapses. */
export async function claimStaleRankings(db: Db, limit: number, markedUpTo: number): Promise<StaleRanking[]> {
  const { rows } = await sql<StaleRanking>`
    update stale_rankings set claimed_until = now() + interval '20 seconds'
    where org in (
      select org from stale_rankings
      where revision <= ${markedUpTo} and (claimed_until is null or claimed_until < now())
      order by revision limit ${limit} for update skip locked
    ) returning org, revision`.execute(db);
  return rows;
}

/** An organisation that changed again while it was ranked stays marked. */
export async function finishStaleRankings(db: Db, claimed: StaleRanking[]): Promise<void> {
  const orgs = anyOf(claimed.map(({ org }) => org));
  const revisions = claimed.map(({ revision }) => revision);
  await db.transaction().execute(async (transaction) => {
    await sql`select from stale_rankings where org = ${orgs} order by org for update`.execute(transaction);
    await transaction
      .deleteFrom("stale_rankings")
      .where("org", "=", orgs)
      .where("revision", "in", revisions)
      .execute();
    await transaction
      .updateTable("stale_rankings")
      .set({ claimed_until: null })
      .where("org", "=", orgs)
      .execute();
  });
}
