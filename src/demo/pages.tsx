import { z } from "zod";
import { requireVisible } from "../permissions/visible.ts";
import { type Clock, DAY } from "../platform/clock.ts";
import { id } from "../platform/fields.ts";
import { type Route, route } from "../platform/http/route.ts";
import { notFound } from "../platform/problem.ts";
import { Avatar, HiddenFields, Notice, RelativeTime } from "../web/components.tsx";
import { readForm, returnField } from "../web/forms.ts";
import { createPageGuards, type PageGuardServices } from "../web/guards.ts";
import { Layout } from "../web/layout.tsx";
import { ORG, orgPath } from "../web/paths.ts";
import { html } from "../web/responses.ts";
import { startSession } from "../web/sign-in/sessions.ts";
import { CAST, COMPANY } from "./company.ts";

/** Any other organisation in the demo's folder keeps the real sign-in. */
const DEMO_ORG = `${ORG}{${COMPANY.id}}`;

/** Only `foyer demo` adds these routes. */
export function demoRoutes(services: PageGuardServices & { clock: Clock }): Route[] {
  const guards = createPageGuards(services);
  return [
    route({
      method: "GET",
      path: `${DEMO_ORG}/sign-in`,
      summary: "Pick a person",
      guard: guards.visitor,
      query: z.object({ next: returnField }),
      handle: ({ caller, query }) =>
        html(
          <Layout title="Pick a person" visitor={caller}>
            <h1>Who would you like to be?</h1>
            <p class="muted">
              {COMPANY.name} is a made-up company. Everyone here has their own access and their own reading,
              so no two home pages are alike. Sign out to try someone else.
            </p>
            <form class="tiles" method="post" action={orgPath(caller, "/sign-in")}>
              <HiddenFields values={query} />
              {CAST.map(({ id, name, about }) => (
                <button type="submit" name="person" value={id}>
                  <Avatar name={name} />
                  <span>
                    {name}
                    <small>{about}</small>
                  </span>
                </button>
              ))}
            </form>
          </Layout>,
        ),
    }),
    route({
      method: "POST",
      path: `${DEMO_ORG}/sign-in`,
      summary: "Sign in as the person picked",
      guard: guards.visitor,
      readBody: readForm,
      body: z.strictObject({ person: id, next: returnField }),
      async handle({ caller, body, context }) {
        if (!(await caller.resident.access.viewer(body.person, caller.versions.access)))
          throw notFound("active person");
        return startSession(services, context, caller, { ...body, proven: true, lifetimeMs: 30 * DAY });
      },
    }),
    route({
      method: "GET",
      path: `${DEMO_ORG}/wiki`,
      summary: "Stands in for a page of the wiki",
      guard: guards.signedIn,
      query: z.object({ page: id }),
      async handle({ caller, query }) {
        const { title, space, author, updatedAt } = await requireVisible(caller, "page", query.page);
        return html(
          <Layout title={title} visitor={caller} narrow>
            <h1>{title}</h1>
            <p class="muted">
              {space.name} · {author.name} · updated <RelativeTime time={updatedAt} now={services.clock()} />
            </p>
            <Notice>
              In a real company you would now be reading this page in your wiki, which keeps the text. Foyer
              has noted that you opened it, so it has left your home page.
            </Notice>
            <a class="button primary" href={orgPath(caller)}>
              Back to the home page
            </a>
          </Layout>,
        );
      },
    }),
  ];
}
