import { z } from "zod";
import { MANAGERS } from "../../catalog/management.ts";
import { pageOf } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { auditFilter, auditQuery, exportAudit, listAudit, loggedEntry } from "../audit-log.ts";
import { changeManager } from "../records.ts";
import { groupRoutes } from "./groups.ts";
import { pageRoutes } from "./pages.ts";
import { peopleRoutes } from "./people.ts";
import { ADMIN, params, type RouteServices } from "./shared.ts";
import { spaceRoutes } from "./spaces.ts";

export function adminRoutes(services: RouteServices): Route[] {
  const { db, guards } = services;
  return [
    ...[spaceRoutes, groupRoutes, peopleRoutes, pageRoutes].flatMap((of) => of(services)),
    ...(["space", "group", "user"] as const).map((kind) =>
      route({
        method: "PUT",
        path: `${ADMIN}/${kind}s/:id/manager`,
        summary: `Take a ${kind} over from the wiki, or hand it back`,
        guard: guards.admin,
        params,
        body: z.strictObject({ managedBy: z.enum(MANAGERS) }),
        handle: ({ caller, params, body }) =>
          changeManager(services, caller, kind, params.id, body.managedBy),
      }),
    ),
    route({
      method: "GET",
      path: `${ADMIN}/audit`,
      summary: "The audit log, newest first",
      guard: guards.admin,
      query: auditQuery,
      returns: pageOf(loggedEntry),
      handle: ({ caller, query }) => listAudit(db, caller.org, query),
    }),
    route({
      method: "GET",
      path: `${ADMIN}/audit/export`,
      summary: "The audit log as CSV",
      guard: guards.admin,
      query: auditFilter,
      csv: true,
      handle: ({ caller, query }) => exportAudit(db, caller.org, query),
    }),
  ];
}
