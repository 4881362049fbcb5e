// The home page as one prepared, indexed PostgreSQL query per request, over scores that were worked out beforehand.
import { Hono } from "hono";
import pg from "pg";
import { hashOf } from "../../src/identity/secrets.ts";
import { listen } from "./listen.ts";

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL, max: 8, options: "-c jit=off" });

// Foyer's rules: the token, nested groups, grants, inherited restrictions, and what the person wrote, hid or read.
const WHOLE = `
  with recursive caller as (
    select credentials.org, person, guest from credentials
    join people on people.org = credentials.org and id = person and active
    where hash = $1 and expires_at > now()
  ), subjects as (
    select org, 'user:' || person as subject from caller
    union
    select org, 'group:' || group_id from subjects, lateral (
      select group_id from memberships where org = subjects.org and member = subject and present offset 0
    ) as parents
  ), rights as materialized (
    select *, array(select space from baseline_grants where subject = any(subjects)) as readable from (
      select org, person, array(select subject from subjects union all select 'everyone' where not guest) as subjects
      from caller
    ) as resolved
  )
  select page.* from rights, lateral (
    select id, title, url, space, space_name, author, author_name, score from baseline_pages as page
    where space = any(readable) and author <> rights.person
      and not exists (select from baseline_reads where person = rights.person and page = page.id offset 0)
      and not exists (
        select from marks where org = rights.org and person = rights.person and kind = 'hidden'
          and target = 'page:' || page.id and present offset 0)
      and (
        with recursive path as (
          select 'page:' || page.id collate "C" as next, true as allowed
          union all
          select step.* from path, lateral (
            select parent, status = 'current' and not deleted and coalesce(restricted_to && subjects, true)
            from items where org = rights.org and ref = next limit 1
          ) as step
        ) select bool_and(allowed) and bool_or(next is null) from path)
    order by score desc limit 20
  ) as page`;

// The least that could pass for a home page: no token, groups, restrictions or hiding, and each person's spaces precomputed.
const STRIPPED = `
  select id, title, url, space, space_name, author, author_name, score from baseline_pages as page
  where author <> $1
    and exists (select from baseline_access where person = $1 and space = page.space)
    and not exists (select from baseline_reads where person = $1 and baseline_reads.page = page.id)
  order by score desc limit 20`;

const app = new Hono();
for (const [name, text, identify] of [
  ["whole", WHOLE, hashOf],
  ["stripped", STRIPPED, String],
] as const) {
  app.get(`/api/v1/${name}`, async (context) => {
    const secret = context.req.header("authorization")?.slice("Bearer ".length) ?? "";
    const { rows } = await pool.query({ name, text, values: [identify(secret)] });
    return context.json({ items: rows });
  });
}
listen(app);
