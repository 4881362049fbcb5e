// PostgreSQL's stock full-text search: any word matches through a GIN index, and `ts_rank` orders. It is given
// every advantage: stored vectors and prepared queries, and no tokens, corrections or snippets.
import { Hono } from "hono";
import pg from "pg";
import { listen } from "./listen.ts";

const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL, max: 8 });

const ANY_WORD = "replace(plainto_tsquery('english', $1)::text, '&', '|')";

const ranked = (column: string, query: string): string => `
  select id, title from baseline_questions where ${column} @@ (select (${query})::tsquery)
  order by ts_rank(${column}, (select (${query})::tsquery)) desc limit $2`;

const QUERIES: Record<string, string> = {
  search: ranked("all_words", ANY_WORD),
  suggestions: ranked("title_words", `${ANY_WORD} || ':*'`),
  similar: ranked("title_words", ANY_WORD),
};

listen(
  new Hono().get("/:name", async (context) => {
    const name = context.req.param("name");
    const { q, limit } = context.req.query();
    const { rows } = await pool.query({ name, text: QUERIES[name] as string, values: [q, limit] });
    return context.json({ items: rows });
  }),
);
