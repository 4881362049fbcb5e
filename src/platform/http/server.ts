import { once } from "node:events";
import type { Server, ServerResponse } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import type { Hono } from "hono";
import type { Registry } from "prom-client";
import type { Stop } from "../background.ts";
import { type Config, urlOf } from "../config.ts";
import { MAX_REQUESTS } from "./capacity.ts";
import { timedResponses } from "./metrics.ts";
import { noteConnection } from "./pacing.ts";

export interface Listener {
  url: string;
  /** From now on each answer asks its client to connect anew, and so perhaps to another process. */
  endKeepAlive(): void;
  /** Takes no more connections, and waits for the requests that have begun. */
  close: Stop;
  /** Ends the requests that have not finished. */
  cutOff(): void;
}

export async function listen(app: Hono, { HOST, PORT }: Config, metrics: Registry): Promise<Listener> {
  const serverOptions = { ServerResponse: timedResponses(metrics) };
  const server = createAdaptorServer({ fetch: app.fetch, serverOptions }) as Server;
  // Longer than load balancers keep an idle connection, so that they never reuse one that is being closed.
  server.keepAliveTimeout = 75_000;
  server.on("connection", noteConnection);
  const sockets = new Set<Socket>();
  server.on("connection", (socket) => sockets.add(socket.once("close", () => sockets.delete(socket))));
  function closeIdle(): void {
    server.closeIdleConnections();
    // Node takes a connection that was opened in advance, and never used, for a busy one.
    for (const socket of sockets) if (socket.bytesRead === 0) socket.destroy();
  }

  // Room for idle ones, and for those whose requests are about to be refused.
  server.maxConnections = 2 * MAX_REQUESTS;
  // A connection that finds the kernel's queue full tries again only after a second or more.
  server.listen({ port: PORT, host: HOST, backlog: MAX_REQUESTS });
  await once(server, "listening").catch((error: NodeJS.ErrnoException) => {
    throw error.code === "EADDRINUSE" ? new Error(`Port ${PORT} is in use. Set PORT to another one.`) : error;
  });
  return {
    url: urlOf(HOST, (server.address() as AddressInfo).port),
    endKeepAlive() {
      server.prependListener("request", (_, response: ServerResponse) => {
        response.shouldKeepAlive = false;
      });
    },
    async close() {
      const sweep = setInterval(closeIdle, 50);
      await once(server.close(), "close");
      clearInterval(sweep);
    },
    cutOff: () => server.closeAllConnections(),
  };
}
