import { z } from "zod";
import { id, pageOf } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { explainAccess, explanation } from "../explain.ts";
import { listPages, pageQuery } from "../page-list.ts";
import { pageDetail, readPage, restrictionPatch, restrictPage } from "../pages.ts";
import { ADMIN, maxBodyBytes, params, type RouteServices } from "./shared.ts";

export function pageRoutes(services: RouteServices): Route[] {
  const { db, guards } = services;
  return [
    route({
      method: "GET",
      path: `${ADMIN}/pages`,
      summary: "Restricted pages, or pages by title",
      guard: guards.spaceAdmin,
      query: pageQuery,
      returns: pageOf(pageDetail),
      handle: ({ caller, query }) => listPages(services, caller, query),
    }),
    route({
      method: "GET",
      path: `${ADMIN}/pages/:id`,
      summary: "A page's restrictions",
      guard: guards.spaceAdmin,
      params,
      returns: pageDetail,
      handle: ({ caller, params }) => readPage(db, caller, params.id),
    }),
    route({
      method: "PATCH",
      path: `${ADMIN}/pages/:id`,
      summary: "Set or lift Foyer's restriction on a page, unless it changed after that revision",
      guard: guards.spaceAdmin,
      params,
      body: restrictionPatch,
      maxBodyBytes,
      handle: ({ caller, params, body }) => restrictPage(services, caller, params.id, body),
    }),
    route({
      method: "GET",
      path: `${ADMIN}/pages/:id/access`,
      summary: "Why a person can see a page, or cannot",
      guard: guards.spaceAdmin,
      params,
      query: z.object({ user: id }),
      returns: explanation,
      handle: ({ caller, params, query }) =>
        explainAccess(db, caller, { person: query.user, page: params.id }),
    }),
  ];
}
