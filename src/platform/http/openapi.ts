import { OpenAPIRegistry, OpenApiGeneratorV31, type RouteConfig } from "@asteasolutions/zod-to-openapi";
import { z } from "zod";
import { API, anyone, json, problemDocument, type Route, route } from "./route.ts";

export type ApiDocument = ReturnType<OpenApiGeneratorV31["generateDocument"]>;

const INFO = {
  title: "Foyer",
  version: "1",
  description:
    "Ids are opaque text, percent-encoded in paths and headers. Refusals are RFC 9457 problem documents, " +
    "and what the caller may not see is a 404. Lists return `next`, the `cursor` of their next page.",
};

const FOYER_USER = z
  .string()
  .optional()
  .describe("With the API key, makes the call with exactly this person's rights. Their id, percent-encoded.");
const IDEMPOTENCY_KEY = z
  .string()
  .optional()
  .describe("Up to 200 characters. For 7 days, a retry with the same key creates nothing new.");

const REFUSAL = {
  description: "Refusal",
  content: { "application/problem+json": { schema: { $ref: "#/components/schemas/Problem" } } },
};

/** The first step of the path, or the first two under `/admin`. */
function tagOf({ path }: Route): string {
  return /^\/((?:admin\/)?[^/]+)/.exec(path.slice(API.length))?.[1] ?? "";
}

/** `PUT /pages/:id/like` is `putPagesByIdLike`. */
function operationIdOf({ method, path }: Route): string {
  const words = path.slice(API.length).replaceAll(":", "by/");
  return method.toLowerCase() + words.replace(/\W+(\w)/g, (_, first: string) => first.toUpperCase());
}

function headersOf({ audience, idempotent }: Route): z.ZodObject {
  return z.object({
    ...(/\b(?:person|admin)\b/.test(audience) && { "Foyer-User": FOYER_USER }),
    ...(idempotent && { "Idempotency-Key": IDEMPOTENCY_KEY }),
  });
}

function successOf({ returns, csv, status = 200 }: Route): RouteConfig["responses"] {
  if (!returns && !csv) return { 204: { description: "Success" } };
  const content = {
    ...(returns && { "application/json": { schema: returns } }),
    ...(csv && { "text/csv": { schema: z.string() } }),
  };
  return { [status]: { description: "Success", content } };
}

function operationOf(served: Route): RouteConfig {
  const { method, path, summary, audience, params, query, body } = served;
  return {
    method: method.toLowerCase() as Lowercase<typeof method>,
    path: path.replace(/:(\w+)/g, "{$1}"),
    operationId: operationIdOf(served),
    tags: [tagOf(served)],
    summary,
    description: `Caller: ${audience}.`,
    security: audience === anyone.audience ? [] : [{ bearer: [] }],
    request: {
      params,
      query,
      headers: headersOf(served),
      body: body && { required: true, content: { "application/json": { schema: body } } },
    },
    responses: { ...successOf(served), default: REFUSAL },
  };
}

export function describeApi(served: Route[]): ApiDocument {
  const routes = served.filter(({ path }) => path.startsWith(API));
  const registry = new OpenAPIRegistry();
  registry.registerComponent("securitySchemes", "bearer", { type: "http", scheme: "bearer" });
  registry.registerComponent(
    "schemas",
    "Problem",
    z.toJSONSchema(problemDocument, { io: "input" }) as object,
  );
  for (const each of routes) registry.registerPath(operationOf(each));
  const isAdmin = (tag: string): number => Number(tag.startsWith("admin/"));
  const tags = [...new Set(routes.map(tagOf))].sort((a, b) => isAdmin(a) - isAdmin(b) || a.localeCompare(b));
  return new OpenApiGeneratorV31(registry.definitions).generateDocument({
    openapi: "3.1.0",
    info: INFO,
    servers: [{ url: "/" }],
    tags: tags.map((name) => ({ name })),
  });
}

export function openApiRoute(routes: Route[]): Route {
  let document: string | undefined;
  return route({
    method: "GET",
    path: "/openapi.json",
    summary: "The API's description",
    guard: anyone,
    async handle() {
      document ??= JSON.stringify(describeApi(routes));
      return json(document);
    },
  });
}
