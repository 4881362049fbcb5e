import { Counter } from "prom-client";
import { updateAllCopies } from "../../analytics/copies/copies.ts";
import { applyRetention } from "../../analytics/retention.ts";
import { analyticsRoutes } from "../../analytics/routes.ts";
import { sqlRoutes } from "../../analytics/sql/routes.ts";
import { usageData } from "../../analytics/usage/personal-data.ts";
import { pause, repeat } from "../../platform/background.ts";
import { HOUR, MINUTE } from "../../platform/clock.ts";
import { adminPageGuards } from "../../web/admin/common.ts";
import { experimentPages } from "../../web/analytics/experiments.tsx";
import { reportPages } from "../../web/analytics/page.tsx";
import type { Services } from "../services.ts";
import type { Feature } from "./feature.ts";

const RESTS_PER_STEP = 4;

/** Rests between steps, so that copying a million pages takes a fifth of a core. Says whether to go on. */
function paceUntil(stopped: AbortSignal): () => Promise<boolean> {
  let restedAt = performance.now();
  return async () => {
    await pause((performance.now() - restedAt) * RESTS_PER_STEP, stopped);
    restedAt = performance.now();
    return !stopped.aborted;
  };
}

export function analyticsFeature(services: Services): Feature {
  const { usage, log } = services;
  const pageGuards = adminPageGuards(services);
  services.catchUps.push(usage.flush);
  services.personalData.push(usageData(services.warehouse));
  new Counter({
    name: "foyer_usage_dropped_total",
    help: "Impressions, clicks and searches that went uncounted because memory was full.",
    registers: [services.metrics],
    collect() {
      this.reset();
      this.inc(usage.dropped);
    },
  });
  return {
    routes: [
      ...analyticsRoutes(services),
      ...sqlRoutes(services),
      ...reportPages(services, pageGuards.spaceAdmin),
      ...experimentPages(services, pageGuards.admin),
    ],
    startWorkers: async () => [
      repeat({ name: "Copying titles and groups for analytics", pauseMs: MINUTE, log }, (stopped) =>
        updateAllCopies(services, paceUntil(stopped)),
      ),
      repeat({ name: "Applying retention", pauseMs: HOUR, log }, () => applyRetention(services)),
    ],
    stop: usage.stop,
  };
}
