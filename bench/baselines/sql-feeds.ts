// Each feed as one prepared, indexed PostgreSQL query per request. The topic feed's scores are worked out beforehand,
// and it leaves out the person's clicks and "you could answer this".
import { Hono } from "hono";
import pg from "pg";
import { hashOf } from "../../src/identity/secrets.ts";
import { listen } from "./listen.ts";
import { isUnrestricted, WITH_RIGHTS } from "./sql-rights.ts";

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL, max: 8, options: "-c jit=off" });

const followed = (kind: string): string =>
  `marks.org = rights.org and marks.person = rights.person and marks.kind = '${kind}' and present`;

const NAMES = `
  (select name from spaces where org = rights.org and id = chosen.space) as space_name,
  (select name from people where org = rights.org and id = chosen.author) as author_name`;

// The merged candidates are sorted first, so that only as many are checked as it takes to find twenty.
const TOPICS = `${WITH_RIGHTS}
  select chosen.*, ${NAMES} from rights, lateral (
    select ref, title, url, space, author, topics, score from (
      select distinct score, question from marks, lateral (
        select question, score from baseline_topic_scores
        where topic = marks.target and space = any(readable) and author <> rights.person
        order by score desc limit 30
      ) as best where ${followed("followedTopic")} order by score desc, question offset 0
    ) as merged, lateral (
      select * from items where org = rights.org and ref = question and status = 'current' and not deleted limit 1
    ) as item
    where not exists (select from baseline_seen where person = rights.person and baseline_seen.ref = question offset 0)
    order by score desc limit 20
  ) as chosen`;

const FOLLOWING = `${WITH_RIGHTS}
  select chosen.*, ${NAMES} from rights, lateral (
    select coalesce(nullif(answer, ''), split_part(ref, ':', 2)) as id, title, url, space, merged.author, at, excerpt from (
      select entry.* from marks, lateral (
        select id, item, answer, author, at from timeline_entries
        where org = rights.org and author = marks.target and at >= now() - interval '30 days'
        order by at desc, id desc limit 20
      ) as entry where ${followed("followedPerson")} order by at desc, id desc offset 0
    ) as merged
    cross join lateral (select * from items where org = rights.org and ref = item limit 1) as item
    left join lateral (
      select left(body, 280) as excerpt from qa_posts
      where answer <> '' and org = rights.org and id = answer and not deleted limit 1
    ) as post on true
    where space = any(readable) and (answer = '' or excerpt is not null) and ${isUnrestricted("item.ref")}
    order by at desc, merged.id desc limit 20
  ) as chosen`;

const app = new Hono();
for (const [name, text] of Object.entries({ topics: TOPICS, following: FOLLOWING })) {
  app.get(`/api/v1/feed/${name}`, async (context) => {
    const secret = context.req.header("authorization")?.slice("Bearer ".length) ?? "";
    return context.json({ items: (await pool.query({ name, text, values: [hashOf(secret)] })).rows });
  });
}
listen(app);
