import type { Registry } from "prom-client";
import { type Guard, type Route, route } from "./route.ts";

export function metricsRoute(metrics: Registry, guard: Guard<undefined>): Route {
  return route({
    method: "GET",
    path: "/metrics",
    summary: "This process's metrics, for Prometheus",
    guard,
    handle: async () =>
      new Response(await metrics.metrics(), {
        headers: { "content-type": metrics.contentType, "cache-control": "no-store" },
      }),
  });
}
