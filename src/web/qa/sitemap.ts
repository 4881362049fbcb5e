import { html as xml } from "hono/html";
import { sql } from "kysely";
import { z } from "zod";
import type { Config } from "../../platform/config.ts";
import { anyOf, type Db } from "../../platform/database/database.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { notFound } from "../../platform/problem.ts";
import { openQuestions } from "../../qa/visible-rows.ts";
import type { PageGuards } from "../guards.ts";
import { ORG, orgPath, publicOrigin } from "../paths.ts";
import { threadPath } from "./paths.ts";

/** Search engines take 50,000. Fewer keep each request short. */
export const QUESTIONS_PER_SITEMAP = 1000;

function respond(root: "urlset" | "sitemapindex", entries: unknown[]): Response {
  const namespace = "http://www.sitemaps.org/schemas/sitemap/0.9";
  const text = `<?xml version="1.0" encoding="UTF-8"?>\n<${root} xmlns="${namespace}">\n${entries.join("\n")}\n</${root}>\n`;
  return new Response(text, {
    headers: { "content-type": "application/xml; charset=utf-8", "cache-control": "no-store" },
  });
}

/** It lists what the public may read, whoever asks. Past one file's worth it is an index of numbered files. */
export function sitemapRoute({ db, config }: { db: Db; config: Config }, guards: PageGuards): Route {
  return route({
    method: "GET",
    path: `${ORG}/sitemap.xml`,
    summary: "The addresses of the public questions",
    guard: guards.visitor,
    query: z.object({ part: z.coerce.number().int().min(1).max(50_000).optional() }),
    async handle({ caller, query: { part }, context }) {
      const { org, resident } = caller;
      const viewer = resident.access.stranger;
      if (!resident.access.settings.allowPublic) throw notFound("sitemap");
      const origin = publicOrigin(config, context);
      // Not `inSpaces`: counting all is quicker on the index by space than through a filter.
      const listed = sql`items
        where org = ${org} and kind = 'question' and status = 'current' and not deleted
          and space = ${anyOf(viewer.spacesAs("reader"))}`;

      if (!part) {
        const { rows } = await sql<{
          total: number;
        }>`select count(*)::integer as total from ${listed}`.execute(db);
        const length = Math.ceil((rows[0]?.total ?? 0) / QUESTIONS_PER_SITEMAP);
        const parts = Array.from(
          { length },
          (_, index) => origin + orgPath(caller, "/sitemap.xml", { part: index + 1 }),
        );
        if (length > 1)
          return respond(
            "sitemapindex",
            parts.map((url) => xml`<sitemap><loc>${url}</loc></sitemap>`),
          );
      }
      const { rows } = await sql<{ question: string; active_at: Date }>`
        select question, (select active_at from questions where org = ${org} and id = question) from (
          select substr(ref, 10) as question from ${listed}
          order by created_at, ref offset ${((part ?? 1) - 1) * QUESTIONS_PER_SITEMAP} limit ${QUESTIONS_PER_SITEMAP}
        ) as part`.execute(db);
      const opened = await openQuestions({ ...caller, viewer }, rows);
      const entries = rows
        .filter(({ question }) => opened.has(question))
        .map(
          ({ question, active_at }) =>
            xml`<url><loc>${origin + threadPath(caller, question)}</loc><lastmod>${active_at.toISOString()}</lastmod></url>`,
        );
      return respond("urlset", entries);
    },
  });
}
