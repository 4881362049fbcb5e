import { z } from "zod";
import { type Acting, acting, asOperator } from "../audit/actor.ts";
import { requireOrganisation } from "../catalog/organisations.ts";
import type { Db } from "../platform/database/database.ts";
import { id, pageOf } from "../platform/fields.ts";
import { API, type Route, route } from "../platform/http/route.ts";
import type { Credentials } from "./credentials.ts";
import type { Guards } from "./guards.ts";
import { createKey, keySchema, listKeys, newKeySchema, revokeKey } from "./keys.ts";

const madeKey = z.object({ id, secret: z.string() });

export function keyRoutes(services: { db: Db; credentials: Credentials; guards: Guards }): Route[] {
  const { db, credentials, guards } = services;

  const create = (by: Acting, wanted: Parameters<typeof createKey>[3]) =>
    db.transaction().execute((transaction) => createKey(credentials, transaction, by, wanted));

  async function operatorIn(organisation: string): Promise<Acting> {
    return asOperator((await requireOrganisation(db, organisation)).org);
  }

  return [
    route({
      method: "GET",
      path: `${API}/admin/keys`,
      summary: "The organisation's keys, newest first",
      guard: guards.admin,
      returns: pageOf(keySchema),
      handle: async ({ caller }) => ({ items: await listKeys(db, caller.org), next: null }),
    }),
    route({
      method: "POST",
      path: `${API}/admin/keys`,
      summary: "Make a key with limited scopes; its secret is shown this once",
      guard: guards.admin,
      body: newKeySchema,
      status: 201,
      returns: madeKey,
      handle: ({ caller, body }) => create(acting(caller), body),
    }),
    route({
      method: "DELETE",
      path: `${API}/admin/keys/:id`,
      summary: "Revoke a key",
      guard: guards.admin,
      params: z.object({ id }),
      handle: ({ caller, params }) => revokeKey(db, acting(caller), params.id),
    }),
    route({
      method: "POST",
      path: `${API}/orgs/:id/keys`,
      summary: "Make another API key, which can act as any person",
      guard: guards.operator,
      params: z.object({ id }),
      body: newKeySchema.omit({ scopes: true }),
      status: 201,
      returns: madeKey,
      handle: async ({ params, body }) => create(await operatorIn(params.id), { ...body, scopes: ["full"] }),
    }),
  ];
}
