import type { Context } from "hono";
import { sql } from "kysely";
import { z } from "zod";
import { acting } from "../audit/actor.ts";
import type { Catalog, Step } from "../catalog/catalog.ts";
import type { Caller, Guards } from "../identity/guards.ts";
import type { Db } from "../platform/database/database.ts";
import { id } from "../platform/fields.ts";
import { type Route, route } from "../platform/http/route.ts";
import { notFound } from "../platform/problem.ts";
import { parseFilter, toCondition } from "./filters.ts";
import { operationsOf, patchBody } from "./operations.ts";
import {
  CORE,
  listResponse,
  MAX_RESULTS,
  managedInFoyer,
  SCIM,
  scimResponse,
  withoutSchema,
} from "./protocol.ts";
import type { Resource, ResourceType } from "./resource.ts";

export interface ScimServices {
  db: Db;
  catalog: Catalog;
  guards: Guards;
  originOf(context: Context): string;
}

const names = z.string().max(2000).optional();
const choice = z.object({ attributes: names, excludedAttributes: names });
type Choice = z.infer<typeof choice>;

/** RFC 7644 has paging values out of range corrected, not refused. */
const clamped = (least: number, most: number, usual: number) =>
  z.coerce
    .number()
    .int()
    .default(usual)
    .transform((given) => Math.min(Math.max(given, least), most));

const listQuery = choice.extend({
  filter: z.string().max(4000).optional(),
  startIndex: clamped(1, 2 ** 31 - 1, 1),
  count: clamped(0, MAX_RESULTS, 100),
});

/** Attributes are returned whole: asking for a part of one gives all of it. */
function wanted({ attributes, excludedAttributes = "" }: Choice): (attribute: string) => boolean {
  const listed = (list: string) => list.split(",").map((path) => withoutSchema(path.trim()).toLowerCase());
  const only = attributes ? listed(attributes).map((path) => path.split(".")[0]) : undefined;
  const excluded = listed(excludedAttributes);
  return (name) =>
    name === "id" || (only?.includes(name.toLowerCase()) ?? !excluded.includes(name.toLowerCase()));
}

export function resourceRoutes<Body>(services: ScimServices, type: ResourceType<Body>): Route[] {
  const { db, catalog, guards, originOf } = services;
  const { name, kind, maxBodyBytes } = type;
  const path = `${SCIM}/${name}s`;
  const all = { path, guard: guards.scim, maxBodyBytes };
  const one = { ...all, path: `${path}/:id`, params: z.object({ id }), query: choice };

  async function present(context: Context, org: string, ids: string[], query: Choice) {
    const wants = wanted(query);
    const base = originOf(context) + path;
    return (await type.load(db, org, ids, wants)).map((resource: Resource) => ({
      schemas: [`${CORE}:${name}`],
      ...Object.fromEntries(Object.entries(resource).filter(([attribute]) => wants(attribute))),
      meta: { resourceType: name, location: `${base}/${encodeURIComponent(resource.id)}` },
    }));
  }

  async function respond(context: Context, org: string, id: string, query: Choice, status = 200) {
    const [resource] = await present(context, org, [id], query);
    if (!resource) throw notFound(kind);
    return scimResponse(resource, status, status === 201 ? { location: resource.meta.location } : {});
  }

  const write = (caller: Caller, access: Step) => catalog.change(acting(caller), { access });

  return [
    route({
      ...all,
      method: "GET",
      summary: `List or find ${kind}s`,
      query: listQuery,
      async handle({ caller: { org }, query, context }) {
        const { filter, startIndex, count } = query;
        const condition = filter ? toCondition(parseFilter(filter), type.filterables(org)) : sql`true`;
        const matching = sql`from ${type.source} where org = ${org} and ${condition}`;
        const { rows } = await sql<{ total: number; ids: string[] }>`
          select (select count(*) ${matching}) as total,
            array(select id ${matching} order by id limit ${count} offset ${startIndex - 1}) as ids`.execute(
          db,
        );
        const { total = 0, ids = [] } = rows[0] ?? {};
        return listResponse(await present(context, org, ids, query), total, startIndex);
      },
    }),
    route({
      ...all,
      method: "POST",
      summary: `Create a ${kind}`,
      query: choice,
      body: type.body,
      async handle({ caller, query, body, context }) {
        const id = type.idFor(body);
        await write(caller, (writing) => type.create(writing, id, body));
        return respond(context, caller.org, id, query, 201);
      },
    }),
    route({
      ...one,
      method: "GET",
      summary: `One ${kind}`,
      handle: ({ caller, params, query, context }) => respond(context, caller.org, params.id, query),
    }),
    route({
      ...one,
      method: "PUT",
      summary: `Replace a ${kind}`,
      body: type.body,
      async handle({ caller, params, query, body, context }) {
        await write(caller, (writing) => type.replace(writing, params.id, body));
        return respond(context, caller.org, params.id, query);
      },
    }),
    route({
      ...one,
      method: "PATCH",
      summary: `Change a ${kind}`,
      body: patchBody(type.maxOperations),
      async handle({ caller, params, query, body, context }) {
        await write(caller, (writing) => type.patch(writing, params.id, operationsOf(body)));
        // Listing a large group would cost far more than changing it.
        if (kind === "group" && !query.attributes) return new Response(null, { status: 204 });
        return respond(context, caller.org, params.id, query);
      },
    }),
    route({
      ...one,
      method: "DELETE",
      summary: `Delete a ${kind}`,
      async handle({ caller, params }) {
        if ((await type.load(db, caller.org, [params.id], () => false)).length === 0) throw notFound(kind);
        const { skipped } = await catalog.delete(acting(caller), kind, params.id);
        if (skipped.length > 0) throw managedInFoyer(kind);
      },
    }),
  ];
}
