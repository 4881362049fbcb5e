import { OpenAPIRegistry, OpenApiGeneratorV31 } from "@asteasolutions/zod-to-openapi";
import { API, anyone, json, problemDocument, type Route, route } from "./route.ts";

export type ApiDocument = ReturnType<OpenApiGeneratorV31["generateDocument"]>;

export function describeApi(served: Route[]): ApiDocument {
  const routes = served.filter(({ path }) => path.startsWith(API));
  const registry = new OpenAPIRegistry();
  registry.registerComponent("securitySchemes", "bearer", { type: "http", scheme: "bearer" });
  for (const { method, path, summary, audience, params, query, body, returns, status = 200 } of routes) {
    registry.registerPath({
      method: method.toLowerCase() as Lowercase<typeof method>,
      path: path.replace(/:(\w+)/g, "{$1}"),
      summary,
      description: `Caller: ${audience}.`,
      security: [{ bearer: [] }],
      request: {
        params,
        query,
        body: body && { required: true, content: { "application/json": { schema: body } } },
      },
      responses: {
        ...(returns
          ? { [status]: { description: "Success", content: { "application/json": { schema: returns } } } }
          : { 204: { description: "Success" } }),
        default: {
          description: "Refusal",
          content: { "application/problem+json": { schema: problemDocument } },
        },
      },
    });
  }
  const generator = new OpenApiGeneratorV31(registry.definitions);
  return generator.generateDocument({ openapi: "3.1.0", info: { title: "Foyer", version: "1" } });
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
