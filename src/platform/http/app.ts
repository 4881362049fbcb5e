import { STATUS_CODES } from "node:http";
import { type Context, Hono } from "hono";
import { HTTPException } from "hono/http-exception";
import type { Log } from "../log.ts";
import { notFound, Problem } from "../problem.ts";
import { withCorsHeaders } from "./cors.ts";
import type { Route } from "./route.ts";
import { StaticFirstRouter } from "./router.ts";

/** Lets a part of the service show refusals in its own form. It returns nothing for paths that are not its own. */
export type ProblemPresenter = (
  problem: Problem,
  context: Context,
) => Response | Promise<Response> | undefined;

function problemResponse({ status, message: detail, errors }: Problem): Response {
  const headers = new Headers({ "content-type": "application/problem+json", "cache-control": "no-store" });
  if (status === 401) headers.set("www-authenticate", "Bearer");
  const document = { type: "about:blank", title: STATUS_CODES[status], status, detail, errors };
  return new Response(JSON.stringify(document), { status, headers });
}

/** There is no middleware: a route with a single handler takes Hono's shortest path. */
export function createApp(routes: Route[], presenters: ProblemPresenter[], log: Log): Hono {
  function asProblem(error: Error, context: Context): Problem {
    if (error instanceof HTTPException)
      return new Problem(error.status, error.message || "The request was refused.");
    if (error instanceof Problem) {
      if (error.cause) log.warn({ err: error.cause }, error.message);
      return error;
    }
    log.error({ err: error, method: context.req.method, route: context.req.routePath }, "a request failed");
    return new Problem(500, "Something went wrong on our side.");
  }

  async function refuse(problem: Problem, context: Context): Promise<Response> {
    let response: Response | undefined;
    for (const present of presenters) response ??= await present(problem, context);
    response ??= problemResponse(problem);
    if (problem.retryAfterSeconds) response.headers.set("retry-after", String(problem.retryAfterSeconds));
    return response;
  }

  const app = new Hono({ router: new StaticFirstRouter() });
  const refuseError = (error: Error, context: Context) => refuse(asProblem(error, context), context);
  for (const { method, path, respond, crossOrigin } of routes)
    app.on(method, path, crossOrigin ? withCorsHeaders(respond, refuseError) : respond);
  app.notFound((context) => refuse(notFound("address"), context));
  app.onError(refuseError);
  return app;
}
