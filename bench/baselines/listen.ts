import { serve } from "@hono/node-server";
import type { Hono } from "hono";

/** Prints the port, which `startBaseline` waits for. */
export function listen(app: Hono): void {
  serve({ fetch: app.fetch, hostname: "127.0.0.1", port: 0 }, ({ port }) => console.log(String(port)));
}
