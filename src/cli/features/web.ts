import { assetRoute } from "../../web/assets.ts";
import { entranceRoutes } from "../../web/entrance.tsx";
import { presentProblemPage } from "../../web/problem-page.tsx";
import type { Services } from "../services.ts";
import type { Feature } from "./feature.ts";

export function webFeature(services: Services): Feature {
  return { routes: [assetRoute, ...entranceRoutes(services)], presentProblem: presentProblemPage };
}
