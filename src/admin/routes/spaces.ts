import { z } from "zod";
import { grantList } from "../../catalog/records.ts";
import { pageOf } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { grantImpact, previewGrants } from "../grant-impact.ts";
import {
  changeSpace,
  createSpace,
  listSpaces,
  newSpace,
  readSpace,
  removeSpace,
  spaceDetail,
  spacePatch,
  spaceQuery,
  spaceSummary,
} from "../spaces.ts";
import { ADMIN, maxBodyBytes, params, type RouteServices } from "./shared.ts";

export function spaceRoutes(services: RouteServices): Route[] {
  const { db, guards } = services;
  return [
    route({
      method: "GET",
      path: `${ADMIN}/spaces`,
      summary: "The spaces that the caller administers, by name",
      guard: guards.spaceAdmin,
      query: spaceQuery,
      returns: pageOf(spaceSummary),
      handle: ({ caller, query }) => listSpaces(db, caller, query),
    }),
    route({
      method: "POST",
      path: `${ADMIN}/spaces`,
      summary: "Create a space that Foyer manages",
      guard: guards.admin,
      body: newSpace,
      maxBodyBytes,
      status: 201,
      returns: spaceDetail,
      handle: async ({ caller, body }) => readSpace(db, caller, await createSpace(services, caller, body)),
    }),
    route({
      method: "GET",
      path: `${ADMIN}/spaces/:id`,
      summary: "A space and its grants",
      guard: guards.spaceAdmin,
      params,
      returns: spaceDetail,
      handle: ({ caller, params }) => readSpace(db, caller, params.id),
    }),
    route({
      method: "POST",
      path: `${ADMIN}/spaces/:id/impact`,
      summary: "Who would gain or lose access with these grants; changes nothing",
      guard: guards.spaceAdmin,
      params,
      body: z.strictObject({ grants: grantList }),
      maxBodyBytes,
      returns: grantImpact,
      handle: ({ caller, params, body }) => previewGrants(db, caller, params.id, body.grants),
    }),
    route({
      method: "PATCH",
      path: `${ADMIN}/spaces/:id`,
      summary: "Rename a space or replace its grants, unless it changed after that revision",
      guard: guards.spaceAdmin,
      params,
      body: spacePatch,
      maxBodyBytes,
      returns: spaceDetail,
      async handle({ caller, params, body }) {
        await changeSpace(services, caller, params.id, body);
        return readSpace(db, caller, params.id);
      },
    }),
    route({
      method: "DELETE",
      path: `${ADMIN}/spaces/:id`,
      summary: "Delete a space that Foyer manages",
      guard: guards.admin,
      params,
      handle: ({ caller, params }) => removeSpace(services, caller, params.id),
    }),
  ];
}
