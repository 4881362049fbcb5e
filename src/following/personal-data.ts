import { sql } from "kysely";
import type { Cache } from "../platform/cache/cache.ts";
import type { Clock } from "../platform/clock.ts";
import type { Db } from "../platform/database/database.ts";
import type { DataSubject, PersonalData } from "../privacy/personal-data.ts";
import { timelineKey } from "./id-lists.ts";
import { removePosts } from "./posts.ts";

async function postsOf(db: Db, { org, person }: DataSubject) {
  const { rows } = await sql<{ id: string; body: string; createdAt: Date }>`
    select id, body, created_at as "createdAt" from posts join items on items.org = posts.org and ref = 'post:' || id
    where posts.org = ${org} and author = ${person} order by created_at`.execute(db);
  return rows;
}

/** A short post is its author's own voice and answers nobody's question, so it goes with them. Follows are marks. */
export function followingData({ db, cache, clock }: { db: Db; cache: Cache; clock: Clock }): PersonalData {
  return {
    async erase(transaction, subject) {
      const { org, person } = subject;
      const ids = (await postsOf(transaction, subject)).map(({ id }) => id);
      if (ids.length > 0) await removePosts(transaction, org, ids, new Date(clock()));
      await sql`delete from timeline_entries where org = ${org} and author = ${person}`.execute(transaction);
    },
    purge: ({ org, person }) => cache.delete([timelineKey(org, person)]),
    export: async (subject) => ({ posts: await postsOf(db, subject) }),
  };
}
