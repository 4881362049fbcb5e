import type { Context } from "hono";
import { z } from "zod";
import type { Usage } from "../../analytics/usage/usage.ts";
import type { Home } from "../../home/home.ts";
import type { Marks } from "../../home/marks.ts";
import { homeQuery } from "../../home/routes.ts";
import type { Teams } from "../../home/teams.ts";
import type { Ingest } from "../../ingest/ingest.ts";
import { setLike } from "../../ingest/likes.ts";
import { orgIdOf } from "../../permissions/permissions.ts";
import { requireVisible } from "../../permissions/visible.ts";
import type { Clock } from "../../platform/clock.ts";
import { within } from "../../platform/deadline.ts";
import { id } from "../../platform/fields.ts";
import { joinBytes } from "../../platform/http/join-bytes.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { itemRef } from "../../platform/item-ref.ts";
import type { Log } from "../../platform/log.ts";
import { Problem } from "../../platform/problem.ts";
import { readForm } from "../forms.ts";
import { createPageGuards, type PageGuardServices } from "../guards.ts";
import { ORG, orgPath, webAddress } from "../paths.ts";
import { html, redirect, renderedHtml } from "../responses.ts";
import { Actions, actionsId } from "./entry.tsx";
import { createFrames } from "./frame.tsx";
import { listHtml } from "./list.tsx";
import type { HomeSection } from "./section.ts";
import { spaceRoutes } from "./spaces.tsx";

interface Services extends PageGuardServices {
  home: Home;
  marks: Marks;
  teams: Teams;
  ingest: Ingest;
  usage: Usage;
  clock: Clock;
  log: Log;
}

const pageQuery = homeQuery
  .pick({ space: true, topic: true, group: true, cursor: true })
  .extend({ hidden: id.optional() });
const PAGE_LENGTH = 20;
const VIEW_WAIT_MS = 3000;

/** Another site's link or image, and a browser that looks ahead, must not make a page count as read. */
function isOwnVisit({ req }: Context): boolean {
  const site = req.header("sec-fetch-site") ?? "none";
  return req.method === "GET" && !req.header("sec-purpose") && (site === "same-origin" || site === "none");
}

export function homePageRoutes(services: Services, sections: HomeSection[]): Route[] {
  const { db, home, marks, ingest, clock, log } = services;
  const guards = createPageGuards(services);
  const frameOf = createFrames(services.teams);

  return [
    route({
      method: "GET",
      path: `${ORG}/`,
      summary: "The home page",
      guard: guards.signedIn,
      query: pageQuery,
      async handle({ caller, query: { space, topic, group, cursor, hidden } }) {
        const narrowing = { space, topic, group };
        const [page, ...further] = await Promise.all([
          home(caller, { space, topic, group, cursor, limit: PAGE_LENGTH }),
          ...sections.map((section) => section(caller)),
        ]);
        const own = await marks.of(caller);
        const [before, between, after] = await frameOf({ caller, narrowing, followed: own.followedSpace });
        const justHidden =
          hidden && own.hidden?.has(itemRef("page", hidden))
            ? await requireVisible(caller, "page", hidden).catch(() => undefined)
            : undefined;
        const orgId = orgIdOf(caller);
        const list = listHtml({ orgId, page, narrowing, liked: own.liked, justHidden, now: clock() });
        return renderedHtml(joinBytes([before].concat(list, between, ...further, after)));
      },
    }),
    route({
      method: "POST",
      path: `${ORG}/`,
      summary: "Like or hide a page of the home page, or take that back",
      guard: guards.signedIn,
      query: pageQuery,
      readBody: readForm,
      body: z.strictObject({ page: id, like: z.stringbool().optional(), hide: z.stringbool().optional() }),
      async handle({ caller, query, body, context }) {
        const { like, hide } = body;
        const page = await requireVisible(caller, "page", body.page);
        const person = caller.viewer.person.id;
        if (like !== undefined)
          await setLike(db, { org: caller.org, person, item: page.ref, liked: like, micros: ingest.stamp() });
        if (hide !== undefined) await marks.set(caller, "hidden", page.ref, hide);
        if (context.req.header("foyer-swap")) {
          const liked = like ?? (await marks.of(caller)).liked?.has(page.ref);
          return html(<Actions page={page} liked={liked} hidden={hide} />);
        }
        const back = orgPath(caller, "/", { ...query, hidden: hide ? page.id : undefined });
        return redirect(hide ? back : `${back}#${actionsId(page)}`);
      },
    }),
    route({
      method: "GET",
      path: `${ORG}/open`,
      summary: "Record a view and go to the page in the wiki",
      guard: guards.signedIn,
      query: z.object({ page: id, from: z.enum(["home", "feed"]).default("home") }),
      async handle({ caller, query, context }) {
        const page = await requireVisible(caller, "page", query.page);
        const address = webAddress(page.url);
        if (!address) throw new Problem(404, "The wiki has given no web address for this page.");
        // An outage of the stream must not keep anyone from the wiki.
        if (isOwnVisit(context)) {
          if (query.from === "home") await services.usage.click(caller, page.ref);
          await within(VIEW_WAIT_MS, ingest.view(caller.org, caller.viewer.person.id, page.ref)).catch(
            (err) => log.warn({ err }, "a view from the home page was not recorded in time"),
          );
        }
        return redirect(address);
      },
    }),
    ...spaceRoutes(marks, guards),
  ];
}
