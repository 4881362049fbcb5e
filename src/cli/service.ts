import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { createAdaptorServer } from "@hono/node-server";
import type { Hono } from "hono";
import type { Stop } from "../platform/background.ts";
import type { Clock } from "../platform/clock.ts";
import { type Config, SERVER_SETTINGS } from "../platform/config.ts";
import { createApp } from "../platform/http/app.ts";
import { preflightRoutes } from "../platform/http/cors.ts";
import { healthRoutes } from "../platform/http/health.ts";
import { metricsRoute } from "../platform/http/metrics.ts";
import { openApiRoute } from "../platform/http/openapi.ts";
import type { Route } from "../platform/http/route.ts";
import { createLog } from "../platform/log.ts";
import { openStores } from "../platform/stores.ts";
import { referenceRoute } from "../web/reference/page.tsx";
import { allFeatures } from "./features/all.ts";
import { createServices, type Services } from "./services.ts";

export interface ServiceOptions {
  config: Config;
  /** Both roles when it is absent. */
  role?: "web" | "worker" | undefined;
  clock?: Clock;
  /** They go before the service's own, and so can replace them. */
  extraRoutes?(services: Services): Route[];
}

export interface RunningService {
  url: string;
  app: Hono;
  routes: Route[];
  services: Services;
  /** Does nothing while they run. */
  startWorkers(): Promise<void>;
  stopWorkers: Stop;
  stop: Stop;
}

const DRAIN_MS = 10_000;

async function listen(app: Hono, { HOST, PORT }: Config): Promise<{ url: string; close: Stop }> {
  const server = createAdaptorServer({ fetch: app.fetch }) as Server;
  // Longer than load balancers keep an idle connection, so that they never reuse one that is being closed.
  server.keepAliveTimeout = 75_000;
  await once(server.listen(PORT, HOST), "listening").catch((error: NodeJS.ErrnoException) => {
    throw error.code === "EADDRINUSE" ? new Error(`Port ${PORT} is in use. Set PORT to another one.`) : error;
  });
  const { port } = server.address() as AddressInfo;
  return {
    url: `http://${HOST.includes(":") ? `[${HOST}]` : HOST}:${port}`,
    async close() {
      const sweep = setInterval(() => server.closeIdleConnections(), 50);
      const limit = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
      await once(server.close(), "close");
      clearInterval(sweep);
      clearTimeout(limit);
    },
  };
}

export async function startService(options: ServiceOptions): Promise<RunningService> {
  const { config, role, clock = Date.now, extraRoutes } = options;
  const unset = SERVER_SETTINGS.filter((name) => !config[name]);
  if (role && unset.length > 0) {
    throw new Error(
      `--role needs all four servers, because embedded parts live in one process. Set ${unset.join(", ")}.`,
    );
  }

  const log = createLog(config.FOYER_LOG_LEVEL);
  const stores = await openStores(config, log);
  const stops: Stop[] = [stores.close];
  async function stop(): Promise<void> {
    for (const stopPart of stops.splice(0).reverse()) await stopPart();
  }

  try {
    const services = await createServices(stores, config, clock, log);
    const features = allFeatures(services);
    stops.push(...features.flatMap((feature) => feature.stop ?? []));
    const served = role === "worker" ? [] : features.flatMap((feature) => feature.routes);
    const routes = [
      ...(extraRoutes?.(services) ?? []),
      ...healthRoutes(stores.db),
      metricsRoute(services.metrics, services.guards.operator),
      ...served,
      ...preflightRoutes(served),
      openApiRoute(served),
      referenceRoute(served),
    ];
    const presenters = features.flatMap((feature) => feature.presentProblem ?? []);
    const app = createApp(routes, presenters, log);

    const workers: Stop[] = [];
    const stopWorkers = async () =>
      void (await Promise.all(workers.splice(0).map((stopWorker) => stopWorker())));
    stops.push(stopWorkers);
    async function startWorkers(): Promise<void> {
      if (role === "web" || workers.length > 0) return;
      for (const feature of features) workers.push(...((await feature.startWorkers?.()) ?? []));
    }
    await startWorkers();
    // Done now, while little is in flight, so that first visits need not wait for the consumer. They retry it.
    services.readHistory.settle().catch(() => {});
    const { url, close } = await listen(app, config);
    stops.push(close);
    return { url, app, routes, services, startWorkers, stopWorkers, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

/** Repeated signals are ignored: npm passes on a Ctrl-C that the terminal has already sent. */
export function stopOnSignal(stop: Stop): void {
  let isStopping = false;
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => {
      if (isStopping) return;
      isStopping = true;
      stop().then(() => process.exit(0));
    });
  }
}
