import { z } from "zod";
import { asOperator } from "../audit/actor.ts";
import { audit } from "../audit/audit.ts";
import { createOrganisation } from "../catalog/organisations.ts";
import { HOUR, MINUTE } from "../platform/clock.ts";
import type { Db } from "../platform/database/database.ts";
import { id, text } from "../platform/fields.ts";
import { API, type Route, route } from "../platform/http/route.ts";
import { Problem } from "../platform/problem.ts";
import type { Credentials } from "./credentials.ts";
import type { Guards } from "./guards.ts";
import { createKey } from "./keys.ts";

const TOKEN_LIFETIME = { full: 8 * HOUR, embed: 15 * MINUTE };

/** Browsers drop these from an address, so the organisation could be neither opened nor deleted. */
const organisationId = id.refine((value) => value !== "." && value !== "..", "must not be . or ..");

export function identityRoutes(services: { db: Db; credentials: Credentials; guards: Guards }): Route[] {
  const { db, credentials, guards } = services;
  return [
    route({
      method: "POST",
      path: `${API}/orgs`,
      summary: "Create an organisation and its API key",
      guard: guards.operator,
      body: z.strictObject({ id: organisationId, name: text(300) }),
      status: 201,
      returns: z.object({ id, apiKey: z.string() }),
      handle: ({ body }) =>
        db.transaction().execute(async (transaction) => {
          const org = await createOrganisation(transaction, body.id, body.name);
          const by = asOperator(org);
          await audit(transaction, by, [{ action: "organisation.created", after: body }]);
          const { secret } = await createKey(credentials, transaction, by, {
            name: "API key",
            scopes: ["full"],
          });
          return { id: body.id, apiKey: secret };
        }),
    }),
    route({
      method: "POST",
      path: `${API}/tokens`,
      summary: "Make a token for a person",
      guard: guards.backEnd,
      body: z.strictObject({ user: id, scope: z.enum(["full", "embed"]).nullish() }),
      status: 201,
      returns: z.object({ token: z.string(), expiresAt: z.iso.datetime() }),
      async handle({ caller: { org, resident, versions, credential }, body }) {
        const viewer = await resident.access.viewer(body.user, versions.access);
        if (!viewer) throw new Problem(404, "user: no such active person.");
        const scope = body.scope ?? "full";
        const lifetimeMs = TOKEN_LIFETIME[scope];
        const issued = await credentials.issue({
          org,
          kind: "token",
          scope,
          person: body.user,
          madeWith: credential.hash,
          lifetimeMs,
        });
        return { token: issued.secret, expiresAt: (issued.expiresAt as Date).toISOString() };
      },
    }),
  ];
}
