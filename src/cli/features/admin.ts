import type { Services } from "../services.ts";
import type { Feature } from "./feature.ts";

export function adminFeature(_services: Services): Feature {
  return { routes: [] };
}
