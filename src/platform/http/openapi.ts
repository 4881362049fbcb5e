import { z } from "zod";
import { API, anyone, json, problemDocument, type Route, route } from "./route.ts";

export type Schema = z.core.JSONSchema.JSONSchema;

interface Message {
  description?: string;
  required?: boolean;
  content?: Record<string, { schema: Schema }>;
}

export interface Parameter {
  name: string;
  in: "path" | "query" | "header";
  required: boolean;
  schema: Schema;
}

export interface Operation {
  operationId: string;
  tags: string[];
  summary: string;
  description: string;
  security: object[];
  parameters: Parameter[];
  requestBody?: Message;
  responses: Record<string, Message>;
}

export interface ApiDocument {
  [field: string]: unknown;
  tags: { name: string }[];
  paths: Record<string, Record<string, Operation>>;
}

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

/** OpenAPI 3.1 takes JSON Schema as it is. */
function schemaOf(schema: z.ZodType): Schema {
  const { $schema, ...described } = z.toJSONSchema(schema, { io: "input", unrepresentable: "any" });
  return described;
}

function parametersOf(place: Parameter["in"], object: z.ZodObject | undefined): Parameter[] {
  const { properties = {}, required = [] } = object ? schemaOf(object) : {};
  return Object.entries(properties as Record<string, Schema>).map(([name, schema]) => ({
    name,
    in: place,
    required: required.includes(name),
    schema,
  }));
}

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

function successOf({ returns, csv, status = 200 }: Route): Operation["responses"] {
  if (!returns && !csv) return { 204: { description: "Success" } };
  const content = {
    ...(returns && { "application/json": { schema: schemaOf(returns) } }),
    ...(csv && { "text/csv": { schema: schemaOf(z.string()) } }),
  };
  return { [status]: { description: "Success", content } };
}

function operationOf(served: Route): Operation {
  const { summary, audience, params, query, body } = served;
  return {
    operationId: operationIdOf(served),
    tags: [tagOf(served)],
    summary,
    description: `Caller: ${audience}.`,
    security: audience === anyone.audience ? [] : [{ bearer: [] }],
    parameters: [
      ...parametersOf("path", params),
      ...parametersOf("query", query),
      ...parametersOf("header", headersOf(served)),
    ],
    requestBody: body && { required: true, content: { "application/json": { schema: schemaOf(body) } } },
    responses: { ...successOf(served), default: REFUSAL },
  };
}

export function describeApi(served: Route[]): ApiDocument {
  const routes = served.filter(({ path }) => path.startsWith(API));
  const paths: ApiDocument["paths"] = {};
  for (const each of routes) {
    const path = each.path.replace(/:(\w+)/g, "{$1}");
    paths[path] = { ...paths[path], [each.method.toLowerCase()]: operationOf(each) };
  }
  const isAdmin = (tag: string): number => Number(tag.startsWith("admin/"));
  const tags = [...new Set(routes.map(tagOf))].sort((a, b) => isAdmin(a) - isAdmin(b) || a.localeCompare(b));
  return {
    openapi: "3.1.0",
    info: INFO,
    servers: [{ url: "/" }],
    tags: tags.map((name) => ({ name })),
    paths,
    components: {
      securitySchemes: { bearer: { type: "http", scheme: "bearer" } },
      schemas: { Problem: schemaOf(problemDocument) },
    },
  };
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
