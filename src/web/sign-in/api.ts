import type { Context } from "hono";
import { z } from "zod";
import { type Acting, acting, asOperator } from "../../audit/actor.ts";
import { requireOrganisation } from "../../catalog/organisations.ts";
import type { Guards } from "../../identity/guards.ts";
import type { Clock } from "../../platform/clock.ts";
import type { Config } from "../../platform/config.ts";
import type { Db } from "../../platform/database/database.ts";
import { id } from "../../platform/fields.ts";
import { API, type Route, route } from "../../platform/http/route.ts";
import { notFound } from "../../platform/problem.ts";
import { makeLink } from "../../sign-in/links.ts";
import type { Oidc } from "../../sign-in/oidc.ts";
import {
  presentProvider,
  providerInput,
  providerSchema,
  putProvider,
  readProvider,
  removeProvider,
} from "../../sign-in/provider.ts";
import { orgPath, publicOrigin } from "../paths.ts";

interface Services {
  db: Db;
  clock: Clock;
  config: Config;
  guards: Guards;
}

const linkSchema = z.object({ url: z.string(), expiresAt: z.iso.datetime() });

export function linkUrl(config: Config, context: Context, orgId: string, token: string): string {
  return publicOrigin(config, context) + orgPath(orgId, "/sign-in/link", { token });
}

export function signInApiRoutes(services: Services, oidc: Oidc): Route[] {
  const { db, config, guards } = services;
  const provider = { path: `${API}/admin/identity-provider`, guard: guards.admin };

  async function presentLink(
    context: Context,
    orgId: string,
    by: Acting,
    wanted: { user: string; reset?: boolean },
  ) {
    const { secret, expiresAt } = await makeLink(services, by, wanted);
    return { url: linkUrl(config, context, orgId, secret), expiresAt: expiresAt.toISOString() };
  }

  return [
    route({
      ...provider,
      method: "GET",
      summary: "The organisation's OpenID Connect settings, without the secret",
      returns: providerSchema,
      async handle({ caller }) {
        const stored = await readProvider(db, caller.org);
        if (!stored) throw notFound("identity provider");
        return presentProvider(stored);
      },
    }),
    route({
      ...provider,
      method: "PUT",
      summary: "Set the identity provider; with the API key this also confirms it",
      body: providerInput,
      returns: providerSchema,
      handle: async ({ caller, body }) => presentProvider(await putProvider(db, oidc, acting(caller), body)),
    }),
    route({
      ...provider,
      method: "DELETE",
      summary: "Remove the identity provider",
      handle: ({ caller }) => removeProvider(db, acting(caller)),
    }),
    route({
      method: "POST",
      path: `${API}/admin/sign-in-links`,
      summary: "Make a person's first one-time sign-in link",
      guard: guards.admin,
      body: z.strictObject({ user: id }),
      status: 201,
      returns: linkSchema,
      async handle({ caller, body, context }) {
        const { access } = caller.resident;
        // A key has no viewer, so nothing of the organisation may be in memory yet.
        await access.catchUp(caller.versions.access);
        return presentLink(context, access.organisation.id, acting(caller), body);
      },
    }),
    route({
      method: "POST",
      path: `${API}/orgs/:id/sign-in-links`,
      summary:
        "Make any one-time sign-in link; reset also ends the person's sessions and unties their account",
      guard: guards.operator,
      params: z.object({ id }),
      body: z.strictObject({ user: id, reset: z.boolean().optional() }),
      status: 201,
      returns: linkSchema,
      async handle({ params, body, context }) {
        const found = await requireOrganisation(db, params.id);
        return presentLink(context, found.id, asOperator(found.org), body);
      },
    }),
  ];
}
