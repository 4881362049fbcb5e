import { z } from "zod";
import { orgIdOf } from "../../permissions/permissions.ts";
import { type Clock, DAY, HOUR, MINUTE } from "../../platform/clock.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { notFound, Problem } from "../../platform/problem.ts";
import { personOfAccount } from "../../sign-in/accounts.ts";
import { personOfLink, redeemLink } from "../../sign-in/links.ts";
import { attemptSchema, type Oidc } from "../../sign-in/oidc.ts";
import { type Provider, provesIdentity, readProvider } from "../../sign-in/provider.ts";
import { HiddenFields } from "../components.tsx";
import { orgCookie } from "../cookies.ts";
import { readForm, returnField } from "../forms.ts";
import { createPageGuards, type PageGuardServices, type Visitor } from "../guards.ts";
import { Layout } from "../layout.tsx";
import { ORG, orgPath } from "../paths.ts";
import { html, redirect } from "../responses.ts";
import { callbackUrl, endSession, startSession } from "./sessions.ts";

/** The provider is asked again each working day. A link is hard to come by, so its session lasts. */
const SESSION_LIFETIME = { provider: 12 * HOUR, link: 90 * DAY };
const ATTEMPT_LIFETIME = 15 * MINUTE;
/** Browsers drop a cookie of more than 4 KB. */
const MAX_NEXT_IN_COOKIE = 1000;

const linkFields = z.object({ token: z.string().max(200) });
const heldAttempt = attemptSchema.extend({ next: z.string().optional() });

export function signInPageRoutes(services: PageGuardServices & { clock: Clock }, oidc: Oidc): Route[] {
  const { db, config } = services;
  const guard = createPageGuards(services).visitor;
  const attemptCookie = orgCookie(config, "attempt");

  async function requireProvider({ org }: Visitor): Promise<Provider> {
    const provider = await readProvider(db, org);
    if (!provider) throw notFound("identity provider");
    return provider;
  }

  return [
    route({
      method: "GET",
      path: `${ORG}/sign-in`,
      summary: "How to sign in",
      guard,
      query: z.object({ next: returnField }),
      async handle({ caller, query: { next } }) {
        const provider = await readProvider(db, caller.org);
        return html(
          <Layout title="Sign in" visitor={caller} narrow>
            <h1>Sign in to {caller.resident.access.organisation.name}</h1>
            {provider ? (
              <>
                <p class="muted">You will be taken to {new URL(provider.issuer).host}.</p>
                <a class="button primary" href={orgPath(caller, "/sign-in/start", { next })}>
                  Continue with your company account
                </a>
              </>
            ) : (
              <p class="muted">
                People sign in here with a one-time link. Ask your admin for your first one. If you have had
                one before, ask whoever runs Foyer.
              </p>
            )}
          </Layout>,
        );
      },
    }),
    route({
      method: "GET",
      path: `${ORG}/sign-in/start`,
      summary: "Leads to the identity provider",
      guard,
      query: z.object({ next: returnField }),
      async handle({ caller, query: { next = "" }, context }) {
        const { url, attempt } = await oidc.begin(
          await requireProvider(caller),
          callbackUrl(config, context, caller),
        );
        const held = new URLSearchParams({ ...attempt, next: next.length > MAX_NEXT_IN_COOKIE ? "" : next });
        return attemptCookie.set(redirect(url), orgIdOf(caller), String(held), ATTEMPT_LIFETIME, context);
      },
    }),
    route({
      method: "GET",
      path: `${ORG}/sign-in/callback`,
      summary: "Where the identity provider sends people back",
      guard,
      async handle({ caller, context }) {
        const orgId = orgIdOf(caller);
        const held = new URLSearchParams(attemptCookie.read(context, orgId));
        const attempt = heldAttempt.safeParse(Object.fromEntries(held)).data;
        if (!attempt)
          throw new Problem(403, "This sign-in took too long or began in another browser. Try again.");
        const provider = await requireProvider(caller);
        const callback = new URL(callbackUrl(config, context, caller) + new URL(context.req.url).search);
        const claims = await oidc.finish(provider, callback, attempt);
        const person = await personOfAccount(db, provider, claims, caller.viewer?.person.id);
        const session = {
          person,
          proven: provesIdentity(provider),
          lifetimeMs: SESSION_LIFETIME.provider,
          next: attempt.next,
        };
        return attemptCookie.clear(await startSession(services, context, caller, session), orgId);
      },
    }),
    route({
      method: "GET",
      path: `${ORG}/sign-in/link`,
      summary: "Asks before a one-time link is used",
      guard,
      query: linkFields,
      async handle({ caller, query: { token } }) {
        const { name } = await personOfLink(services, caller.org, token);
        return html(
          <Layout title="Sign in" visitor={caller} narrow>
            <h1>Sign in to {caller.resident.access.organisation.name}</h1>
            <p class="muted">This link works once. Use it in the browser that you work in.</p>
            <form method="post" action={orgPath(caller, "/sign-in/link")}>
              <HiddenFields values={{ token }} />
              <button type="submit" class="primary">
                Continue as {name}
              </button>
            </form>
          </Layout>,
        );
      },
    }),
    route({
      method: "POST",
      path: `${ORG}/sign-in/link`,
      summary: "Use a one-time link",
      guard,
      readBody: readForm,
      body: linkFields,
      async handle({ caller, body: { token }, context }) {
        const holder = await redeemLink(services, caller.org, token);
        return startSession(services, context, caller, { ...holder, lifetimeMs: SESSION_LIFETIME.link });
      },
    }),
    route({
      method: "POST",
      path: `${ORG}/sign-out`,
      summary: "Sign out",
      guard,
      handle: ({ caller }) => endSession(services, caller),
    }),
  ];
}
