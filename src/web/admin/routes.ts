import { type Route, route } from "../../platform/http/route.ts";
import type { PageGuardServices } from "../guards.ts";
import { orgPath } from "../paths.ts";
import { redirect } from "../responses.ts";
import { accessRoute } from "./access.tsx";
import { auditRoutes } from "./audit.tsx";
import { ADMIN, type AdminPageServices, adminPageGuards } from "./common.ts";
import { grantRoutes } from "./grants.tsx";
import { groupRoutes } from "./groups.tsx";
import { keyRoutes } from "./keys.tsx";
import { managementRoutes } from "./management.tsx";
import { memberRoutes } from "./members.tsx";
import { peopleRoutes } from "./people.tsx";
import { choicesRoute } from "./picker.tsx";
import { restrictionRoutes } from "./restrictions.tsx";
import { settingsRoutes } from "./settings.tsx";
import { spaceRoutes } from "./spaces.tsx";

const PAGES = [
  spaceRoutes,
  grantRoutes,
  groupRoutes,
  memberRoutes,
  peopleRoutes,
  managementRoutes,
  restrictionRoutes,
  accessRoute,
  choicesRoute,
  settingsRoutes,
  keyRoutes,
  auditRoutes,
];

export function adminPageRoutes(all: Omit<AdminPageServices, "guards"> & PageGuardServices): Route[] {
  const services = { ...all, guards: adminPageGuards(all) };
  return [
    route({
      method: "GET",
      path: ADMIN,
      summary: "Leads to the first admin page",
      guard: services.guards.spaceAdmin,
      handle: async ({ caller }) => redirect(orgPath(caller, "/admin/spaces")),
    }),
    ...PAGES.flatMap((of) => of(services)),
  ];
}
