import { discoveryRoutes } from "../../scim/discovery.ts";
import { groups } from "../../scim/groups.ts";
import { presentScimProblem } from "../../scim/protocol.ts";
import { resourceRoutes, type ScimServices } from "../../scim/routes.ts";
import { exportScimUser, users } from "../../scim/users.ts";
import { publicOrigin } from "../../web/paths.ts";
import type { Services } from "../services.ts";
import type { Feature } from "./feature.ts";

export function scimFeature({ db, catalog, guards, config, personalData }: Services): Feature {
  personalData.push({ export: (subject) => exportScimUser(db, subject) });
  const services: ScimServices = {
    db,
    catalog,
    guards,
    originOf: (context) => publicOrigin(config, context),
  };
  return {
    routes: [
      ...discoveryRoutes(services),
      ...resourceRoutes(services, users),
      ...resourceRoutes(services, groups),
    ],
    presentProblem: presentScimProblem,
  };
}
