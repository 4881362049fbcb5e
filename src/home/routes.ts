import type { Guards } from "../identity/guards.ts";
import { requireRole, requireVisible } from "../permissions/visible.ts";
import { id, pagingQuery } from "../platform/fields.ts";
import { API, json, type Route, route, toggleRoutes } from "../platform/http/route.ts";
import type { Home } from "./home.ts";
import type { Marks } from "./marks.ts";
import { homeJson, homeSchema } from "./present.ts";

export const homeQuery = pagingQuery.extend({ space: id.optional(), topic: id.optional() });

export function homeRoutes({ home, marks, guards }: { home: Home; marks: Marks; guards: Guards }): Route[] {
  return [
    route({
      method: "GET",
      path: `${API}/home`,
      summary: "The person's home page",
      guard: guards.embedded,
      query: homeQuery,
      returns: homeSchema,
      handle: async ({ caller, query }) => json(homeJson(await home(caller, query))),
    }),
    ...toggleRoutes({
      path: `${API}/pages/:id/hide`,
      summaries: ["Hide a page from the person's home page", "Show a hidden page again"],
      guard: guards.embedded,
      async set(caller, id, hidden) {
        const page = await requireVisible(caller, "page", id);
        await marks.set(caller, "hidden", page.ref, hidden);
      },
    }),
    ...toggleRoutes({
      path: `${API}/spaces/:id/follow`,
      summaries: ["Follow a space", "Stop following a space"],
      guard: guards.person,
      async set(caller, id, followed) {
        requireRole(caller, "reader", id);
        await marks.set(caller, "followedSpace", id, followed);
      },
    }),
  ];
}
