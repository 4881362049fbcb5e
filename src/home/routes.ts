import { z } from "zod";
import type { Caller, Guards } from "../identity/guards.ts";
import { requireRole, requireVisible } from "../permissions/visible.ts";
import { id, named, pagingQuery } from "../platform/fields.ts";
import { API, json, type Route, route, toggleRoutes } from "../platform/http/route.ts";
import type { Log } from "../platform/log.ts";
import { Problem } from "../platform/problem.ts";
import type { StartFirstReads } from "./first-reads.ts";
import type { Home } from "./home.ts";
import type { Marks } from "./marks.ts";
import { homeJson, homeSchema } from "./present.ts";
import { createSections, type IncludedSection } from "./sections.ts";
import type { Teams } from "./teams.ts";

export const homeQuery = pagingQuery.extend({
  space: id.optional(),
  topic: id.optional(),
  group: id.optional(),
});

interface Services {
  startFirstReads: StartFirstReads;
  home: Home;
  marks: Marks;
  teams: Teams;
  guards: Guards;
  includedSections: Map<string, IncludedSection>;
  log: Log;
}

export function homeRoutes(services: Services): Route[] {
  const { home, marks, teams, guards, includedSections, log } = services;
  const sections = createSections(includedSections, log);
  return [
    route({
      method: "GET",
      path: `${API}/home`,
      summary: "The person's home page",
      guard: guards.embedded,
      query: homeQuery.extend({ include: sections.names.optional() }),
      returns: homeSchema.extend(sections.shape),
      readAhead: services.startFirstReads,
      async handle({ caller, query: { space, topic, group, limit, cursor, include }, ahead }) {
        const query = { space, topic, group, limit, cursor, firstReads: ahead };
        if (!include?.length) return json(homeJson(await home(caller, query)));
        // An embedding site is trusted with the list of pages, and not with posts and answers.
        if ((caller as Caller).credential.scope !== "full")
          throw new Problem(403, "include: an embed token gets the pages only.");
        const degraded: string[] = [];
        const [page, further] = await Promise.all([
          home(caller, query),
          sections.json(caller, include, limit, degraded),
        ]);
        for (const part of degraded) if (!page.degraded.includes(part)) page.degraded.push(part);
        return json(homeJson(page, further));
      },
    }),
    route({
      method: "GET",
      path: `${API}/home/teams`,
      summary: "The groups that the person may choose on the home page",
      guard: guards.person,
      returns: z.object({ items: z.array(named) }),
      handle: async ({ caller }) => ({
        items: (await teams.of(caller)).map(({ id, name }) => ({ id, name })),
      }),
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
