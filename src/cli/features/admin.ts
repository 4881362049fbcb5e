import { keyRoutes } from "../../identity/key-routes.ts";
import type { Services } from "../services.ts";
import type { Feature } from "./feature.ts";

export function adminFeature(services: Services): Feature {
  return { routes: keyRoutes(services) };
}
