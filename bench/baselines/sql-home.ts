// The home page as one prepared, indexed PostgreSQL query per request, over scores that were worked out beforehand.
import { Hono } from "hono";
import pg from "pg";
import { hashOf } from "../../src/identity/secrets.ts";
import { listen } from "./listen.ts";
import { isUnrestricted, WITH_RIGHTS } from "./sql-rights.ts";

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL, max: 8, options: "-c jit=off" });

// Foyer's rules: the token, nested groups, grants, inherited restrictions, and what the person wrote, hid or read.
const WHOLE = `
  ${WITH_RIGHTS}
  select page.* from rights, lateral (
    select id, title, url, space, space_name, author, author_name, score from baseline_pages as page
    where space = any(readable) and author <> rights.person
      and not exists (select from baseline_reads where person = rights.person and page = page.id offset 0)
      and not exists (
        select from marks where org = rights.org and person = rights.person and kind = 'hidden'
          and target = 'page:' || page.id and present offset 0)
      and ${isUnrestricted("'page:' || page.id")}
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
