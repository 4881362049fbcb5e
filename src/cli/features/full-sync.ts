import { fullSyncRoutes } from "../../full-sync/routes.ts";
import { accessImportRoutes } from "../../import/access/routes.ts";
import type { Services } from "../services.ts";
import type { Feature } from "./feature.ts";

/** With the imports of access, which are the other way to fill the catalog in bulk. */
export function fullSyncFeature(services: Services): Feature {
  return { routes: [...fullSyncRoutes(services), ...accessImportRoutes(services)] };
}
