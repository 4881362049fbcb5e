import { batchedLookup } from "../platform/database/batched-lookup.ts";
import type { Database } from "../platform/database/database.ts";

export interface PostPlace {
  question: string;
  author: string | null;
  deleted: boolean;
}

export interface Lookups {
  placeOf(org: string, post: string): Promise<PostPlace | undefined>;
  reputationOf(org: string, person: string): Promise<number>;
}

// `limit 1` keeps each step an index lookup, whatever the statistics say.
const PLACES = {
  name: "post-places",
  text: `
    select n, post.* from unnest($1::text[], $2::text[]) with ordinality as wanted (org, id, n), lateral (
      select question, author, deleted from qa_posts where org = wanted.org and id = wanted.id limit 1
    ) as post`,
};

const REPUTATIONS = {
  name: "reputations",
  text: `
    select n, (
      select greatest(sum(points), 0) from reputation_ledger where org = wanted.org and person = wanted.person
    ) as points from unnest($1::text[], $2::text[]) with ordinality as wanted (org, person, n)`,
};

/** What every vote has to read, in batches. Not for use inside a transaction. */
export function createLookups(database: Pick<Database, "runPrepared">): Lookups {
  const readPoints = batchedLookup<[string, string], { points: number }>(database, REPUTATIONS);
  return {
    placeOf: batchedLookup<[string, string], PostPlace>(database, PLACES),
    reputationOf: async (org, person) => (await readPoints(org, person))?.points ?? 0,
  };
}
