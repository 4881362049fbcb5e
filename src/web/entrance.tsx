import type { Context } from "hono";
import { z } from "zod";
import { orgIdOf } from "../permissions/permissions.ts";
import { id, unlessBlank } from "../platform/fields.ts";
import { anyone, type Route, route } from "../platform/http/route.ts";
import { Field } from "./components.tsx";
import { sessionCookie } from "./cookies.ts";
import { type PageGuardServices, resumeSession } from "./guards.ts";
import { Layout } from "./layout.tsx";
import { ORG, orgPath } from "./paths.ts";
import { html, redirect } from "./responses.ts";

const MAX_SESSIONS_TRIED = 5;

/** The ways in from an address that names no page. The organisations of a deployment are never listed. */
export function entranceRoutes({ db, config, credentials }: PageGuardServices): Route[] {
  async function likelyOrganisation(context: Context): Promise<string | undefined> {
    for (const secret of sessionCookie(config).readAll(context).slice(-MAX_SESSIONS_TRIED).reverse()) {
      const caller = await resumeSession(credentials, secret);
      if (caller) return orgIdOf(caller);
    }
    const [only, another] = await db.selectFrom("organisations").select("id").limit(2).execute();
    return another ? undefined : only?.id;
  }

  return [
    route({
      method: "GET",
      path: "/",
      summary: "Leads to the visitor's organisation",
      guard: anyone,
      query: z.object({ org: unlessBlank(id) }),
      async handle({ query, context }) {
        const orgId = query.org ?? (await likelyOrganisation(context));
        if (orgId) return redirect(orgPath(orgId));
        return html(
          <Layout title="Welcome" narrow>
            <h1>Welcome to Foyer</h1>
            <form class="stack" action="/">
              <Field label="Your organisation's id" hint="Your admin knows it. Capital letters matter.">
                <input name="org" required autocapitalize="none" />
              </Field>
              <button type="submit" class="primary">
                Continue
              </button>
            </form>
          </Layout>,
        );
      },
    }),
    route({
      method: "GET",
      path: ORG,
      summary: "Leads to the organisation's home page",
      guard: anyone,
      params: z.object({ org: id }),
      handle: async ({ params }) => redirect(orgPath(params.org)),
    }),
  ];
}
