// The home page as one prepared, indexed PostgreSQL query. It is given every advantage: scores and each
// person's spaces are worked out beforehand, and it has no tokens, page restrictions, hiding or fallbacks.
import { Hono } from "hono";
import pg from "pg";
import { listen } from "./listen.ts";

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL, max: 8 });

const text = `
  select page.id, page.title, page.url, page.space, page.space_name, page.author, page.author_name, page.score
  from baseline_pages as page
  where page.author <> $1
    and exists (select from baseline_access where person = $1 and space = page.space)
    and not exists (select from baseline_reads where person = $1 and baseline_reads.page = page.id)
  order by page.score desc limit 20`;

listen(
  new Hono().get("*", async (context) => {
    const person = context.req.header("authorization")?.slice("Bearer ".length);
    const { rows } = await pool.query({ name: "home", text, values: [person] });
    return context.json({ items: rows });
  }),
);
