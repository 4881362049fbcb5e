import type { Context } from "hono";
import { z } from "zod";
import { id } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { notFound } from "../../platform/problem.ts";
import type { Qa } from "../../qa/qa.ts";
import { threadQuery } from "../../qa/reading/answer-paging.ts";
import { viewQuestion } from "../../qa/reading/read-question.ts";
import { sessionCookie } from "../cookies.ts";
import type { PageGuardServices, PageGuards, Visitor } from "../guards.ts";
import { ORG, publicOrigin } from "../paths.ts";
import { html, redirect } from "../responses.ts";
import { threadPath } from "./paths.ts";
import { createPublicPages } from "./public-pages.ts";
import { NotPublicPage, QuestionPage } from "./question-page.tsx";
import { findQuestion, loadThreadView, type ThreadPageQuery } from "./thread-view.ts";

/** A script that fetches the page for one part of it, or a browser that fetches it ahead, is not a reader. */
function isBeingRead({ req }: Context): boolean {
  return req.method === "GET" && req.header("sec-fetch-dest") !== "empty" && !req.header("sec-purpose");
}

export function questionRoute(services: PageGuardServices & { qa: Qa }, guards: PageGuards): Route {
  const { qa, config, permissions } = services;
  const publicPages = createPublicPages(qa);
  const cookie = sessionCookie(config);

  /** A kept page is drawn again long after its first request, so it enters the organisation afresh. */
  const drawPublicly =
    (org: string, question: string, query: ThreadPageQuery, origin: string) => async () => {
      const entered = await permissions.enter(org);
      if (!entered) return undefined;
      await entered.resident.access.catchUp(entered.versions.access);
      const visitor: Visitor = { ...entered, viewer: undefined };
      const item = await findQuestion(qa, visitor, question);
      if (item?.id !== question) return undefined;
      return html(<QuestionPage view={await loadThreadView(qa, visitor, item, query)} origin={origin} />);
    };

  const page = route({
    method: "GET",
    path: `${ORG}/questions/:id`,
    summary: "A question with its answers; in a public space, for people who are signed out too",
    guard: guards.visitor,
    params: z.object({ id }),
    query: threadQuery.omit({ limit: true }).extend({ answer: id.optional() }),
    async handle({ caller: visitor, params, query, context }) {
      const origin = publicOrigin(config, context);
      const item = await findQuestion(qa, visitor, params.id);
      if (item && item.id !== params.id) return redirect(threadPath(visitor, item.id, query.answer));
      if (!visitor.viewer) {
        const draw = drawPublicly(visitor.org, params.id, query, origin);
        const kept = item && (await publicPages.open(context, visitor.org, item.id, draw));
        return (
          kept ??
          html(<NotPublicPage visitor={visitor} next={threadPath(visitor, params.id, query.answer)} />, 404)
        );
      }
      if (!item) throw notFound("question");
      // Reading must go on while the stream is down.
      if (isBeingRead(context))
        viewQuestion(qa, visitor, item.id).catch((err) => qa.log.warn({ err }, "a view was not recorded"));
      return html(<QuestionPage view={await loadThreadView(qa, visitor, item, query)} origin={origin} />);
    },
  });

  const hasSession = (context: Context): boolean =>
    !!context.req.header("cookie") && !!cookie.read(context, context.req.param("org") ?? "");

  // A kept page goes before the guard and the schemas, which its address has already passed.
  return {
    ...page,
    respond: (context) =>
      hasSession(context) ? page.respond(context) : publicPages.serve(context, page.respond),
  };
}
