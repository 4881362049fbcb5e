import type { Services } from "../services.ts";
import type { Feature } from "./feature.ts";

export function qaFeature(_services: Services): Feature {
  return { routes: [] };
}
