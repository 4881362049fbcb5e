import type { Stop } from "../../platform/background.ts";
import type { ProblemPresenter } from "../../platform/http/app.ts";
import type { Route } from "../../platform/http/route.ts";

/** What a feature adds to a running service. */
export interface Feature {
  /** Served by the web role. */
  routes: Route[];
  presentProblem?: ProblemPresenter;
  /** Run by the worker role. */
  startWorkers?(): Promise<Stop[]>;
  /** Run by every role, after the last request and before the stores close. */
  stop?: Stop;
}
