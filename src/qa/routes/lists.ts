import type { Context } from "hono";
import { z } from "zod";
import { acting } from "../../audit/actor.ts";
import type { Guards } from "../../identity/guards.ts";
import { id, pageOf, pagingQuery } from "../../platform/fields.ts";
import { API, percentDecoded, type Route, route } from "../../platform/http/route.ts";
import { invalid, parseOrRefuse } from "../../platform/problem.ts";
import { topic, topics } from "../fields.ts";
import type { Qa } from "../qa.ts";
import { listQuestions, questionSummary } from "../question-lists.ts";
import { listTopics, renameTopic, topicQuery, topicSummary } from "../topics.ts";

/** The topics in a path's last segment. It is split before it is decoded, so that `c%2B%2B` is one topic. */
export function topicsInPath(context: Context): string[] {
  const parts = (new URL(context.req.url).pathname.split("/").at(-1) as string).split("+");
  if (parts.includes(""))
    throw invalid({ field: "topics", message: "a plus inside a topic must be written %2B" });
  const decoded = parts.map((part) => percentDecoded(part, "The path"));
  return parseOrRefuse(topics, decoded, "topics");
}

export function listRoutes(qa: Qa, guards: Guards): Route[] {
  const list = {
    method: "GET",
    guard: guards.person,
    query: pagingQuery.extend({ space: id.optional(), unanswered: z.stringbool().optional() }),
    returns: pageOf(questionSummary),
  } as const;
  const params = z.object({ id });
  return [
    route({
      ...list,
      path: `${API}/questions`,
      summary: "Questions, newest first",
      handle: ({ caller, query }) => listQuestions(qa, caller, query),
    }),
    route({
      ...list,
      path: `${API}/questions/tagged/:topics`,
      summary: "Questions that have all the topics, such as python+sql, newest first",
      params: z.object({ topics: z.string() }),
      handle: ({ caller, query, context }) =>
        listQuestions(qa, caller, { ...query, topics: topicsInPath(context) }),
    }),
    route({
      method: "GET",
      path: `${API}/topics`,
      summary: "Topics, with the number of questions that the person may see",
      guard: guards.person,
      query: topicQuery,
      returns: pageOf(topicSummary),
      handle: ({ caller, query }) => listTopics(qa, caller, query),
    }),
    route({
      method: "POST",
      path: `${API}/topics/:id/rename`,
      summary: "Rename a topic on all questions; a name that is in use merges the two",
      guard: guards.admin,
      params,
      body: z.strictObject({ to: topic }),
      handle: ({ caller, params, body }) => renameTopic(qa, acting(caller), params.id, body.to),
    }),
  ];
}
