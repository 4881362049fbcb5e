import type { Services } from "../services.ts";
import { adminFeature } from "./admin.ts";
import type { Feature } from "./feature.ts";
import { homeFeature } from "./home.ts";
import { privacyFeature } from "./privacy.ts";
import { qaFeature } from "./qa.ts";
import { qaPagesFeature } from "./qa-pages.ts";
import { scimFeature } from "./scim.ts";
import { webFeature } from "./web.ts";

export function allFeatures(services: Services): Feature[] {
  return [homeFeature, qaPagesFeature, webFeature, adminFeature, qaFeature, privacyFeature, scimFeature].map(
    (wire) => wire(services),
  );
}
