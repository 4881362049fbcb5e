import { fullSyncRoutes } from "../../full-sync/routes.ts";
import { accessImportRoutes } from "../../import/access/routes.ts";
import type { Services } from "../services.ts";
import type { Feature } from "./feature.ts";

/** The ways to fill the catalog in bulk, besides the plain sync. */
export function wikiFeature(services: Services): Feature {
  return { routes: [...fullSyncRoutes(services), ...accessImportRoutes(services)] };
}
