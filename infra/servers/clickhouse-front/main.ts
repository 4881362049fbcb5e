// chDB behind ClickHouse's HTTP interface, so that tests can run the client's HTTP path and several
// Foyer processes. Not for production: it has no users, and holds each request and result in memory.
import { serve } from "@hono/node-server";
import { drainPending, Session } from "chdb";
import { createFront } from "./app.ts";

const [folder, hostname, port] = process.argv.slice(2);
if (!folder || !hostname || !port) throw new Error("Usage: main.ts folder host port");

// The engine shuts down with its last session, so one stays open between requests.
const anchor = new Session(folder);

const server = serve({
  fetch: createFront(folder).fetch,
  hostname,
  port: Number(port),
  // ClickHouse's defaults. Bound parameters travel in the URL, which Node counts as a header.
  serverOptions: { maxHeaderSize: 1024 * 1024, keepAliveTimeout: 30_000 },
});

async function shutDown(): Promise<void> {
  server.close();
  await drainPending();
  anchor.close();
  process.exit(0);
}

for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, shutDown);
