import { fullSyncRoutes } from "../../full-sync/routes.ts";
import type { Services } from "../services.ts";
import type { Feature } from "./feature.ts";

export function fullSyncFeature(services: Services): Feature {
  return { routes: fullSyncRoutes(services) };
}
