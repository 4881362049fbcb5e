import { adminRoutes } from "../../admin/routes/all.ts";
import { keyRoutes } from "../../identity/key-routes.ts";
import { adminPageRoutes } from "../../web/admin/routes.ts";
import type { Services } from "../services.ts";
import type { Feature } from "./feature.ts";

export function adminFeature(services: Services): Feature {
  return { routes: [keyRoutes, adminRoutes, adminPageRoutes].flatMap((of) => of(services)) };
}
