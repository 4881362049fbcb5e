import { COUNTING } from "../../aggregate/event-consumer.ts";
import { aggregateRoutes } from "../../aggregate/routes.ts";
import { learnActive } from "../../aggregate/tastes/learner.ts";
import { catalogRoutes } from "../../catalog/routes.ts";
import { homeRoutes } from "../../home/routes.ts";
import { identityRoutes } from "../../identity/routes.ts";
import { forgetOldArrivals } from "../../ingest/first-arrivals.ts";
import { ingestRoutes } from "../../ingest/routes.ts";
import { repeat } from "../../platform/background.ts";
import { HOUR, SECOND } from "../../platform/clock.ts";
import type { Services } from "../services.ts";
import type { Feature } from "./feature.ts";

/** The path from the catalog and events to the home page. */
export function homeFeature(services: Services): Feature {
  const { stream, config, log } = services;
  services.personalData.push({ purge: ({ org, person }) => services.tastes.forget(org, [person]) });
  const active = new Set<string>();
  return {
    routes: [identityRoutes, catalogRoutes, ingestRoutes, aggregateRoutes, homeRoutes].flatMap((of) =>
      of(services),
    ),
    startWorkers: async () => [
      await stream.consume(COUNTING, services.handleEvents),
      repeat({ name: "Relaying the outbox", pauseMs: 250, log }, () => services.relayOutbox()),
      repeat({ name: "Ranking", pauseMs: config.FOYER_RANK_EVERY_MS, log }, (stopped) =>
        services.ranker.rankStale(stopped, (org) => active.add(org)),
      ),
      repeat({ name: "Learning tastes", pauseMs: 10 * SECOND, log }, (stopped) =>
        learnActive(services, active, stopped),
      ),
      repeat({ name: "Deleting expired tokens", pauseMs: HOUR, log }, services.credentials.deleteExpired),
      repeat({ name: "Forgetting old event ids", pauseMs: HOUR, log }, () => forgetOldArrivals(services.db)),
    ],
  };
}
