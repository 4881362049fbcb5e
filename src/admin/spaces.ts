import { sql } from "kysely";
import { z } from "zod";
import { type Grant, grantList, ROLES, recordName, subject } from "../catalog/records.ts";
import { deleteSpace, putSpaces } from "../catalog/spaces.ts";
import type { Caller } from "../identity/guards.ts";
import { type Db, isAmong, jsonb } from "../platform/database/database.ts";
import { id } from "../platform/fields.ts";
import type { Page } from "../platform/keyset.ts";
import { notFound } from "../platform/problem.ts";
import {
  type AdminServices,
  administeredSpaces,
  refuseIfStale,
  requireSpaceAdmin,
  revisionOf,
} from "./authority.ts";
import { listByName } from "./listing.ts";
import {
  changeAccess,
  freeId,
  MANAGED_COLUMNS,
  type ManagedRecord,
  managedRecord,
  recordFilter,
  recordQuery,
} from "./records.ts";
import { namedSubject, readNames, refuseUnknownSubjects } from "./subjects.ts";

export const spaceSummary = managedRecord.extend({
  grantCount: z.number(),
  openTo: z.enum(["public", "everyone"]).nullable(),
});
export type SpaceSummary = z.infer<typeof spaceSummary>;

export const spaceDetail = managedRecord.extend({
  grants: z.array(namedSubject.extend({ role: z.enum(ROLES) })),
  revision: z.string(),
});
export type SpaceDetail = z.infer<typeof spaceDetail>;

export const spaceQuery = recordQuery.extend({ grantedTo: subject.optional() });
export const newSpace = z.strictObject({
  id: id.optional(),
  name: recordName,
  grants: grantList.default([]),
});
export const spacePatch = z.strictObject({
  name: recordName.optional(),
  grants: grantList.optional(),
  revision: z.string().max(100),
});

const grantsTo = (subject: string) => sql<boolean>`grants @> ${jsonb([{ subject }])}`;

export function listSpaces(
  db: Db,
  caller: Caller,
  query: z.infer<typeof spaceQuery>,
): Promise<Page<SpaceSummary>> {
  const own = administeredSpaces(caller);
  const columns = sql`
    ${MANAGED_COLUMNS}, jsonb_array_length(grants) as "grantCount",
      case when ${grantsTo("public")} then 'public' when ${grantsTo("everyone")} then 'everyone' end as "openTo"`;
  const from = sql`
    spaces where org = ${caller.org} and ${recordFilter(query.only)}
      and ${own ? isAmong(sql`id`, own) : true} and ${query.grantedTo ? grantsTo(query.grantedTo) : true}`;
  return listByName(db, [{ columns, from }], query);
}

export async function findSpace(
  db: Db,
  org: string,
  id: string,
): Promise<(ManagedRecord & { grants: Grant[] }) | undefined> {
  const { rows } = await sql<ManagedRecord & { grants: Grant[] }>`
    select ${MANAGED_COLUMNS}, grants from spaces where org = ${org} and id = ${id}`.execute(db);
  return rows[0];
}

export async function readSpace(db: Db, caller: Caller, id: string): Promise<SpaceDetail> {
  requireSpaceAdmin(caller, id);
  const space = await findSpace(db, caller.org, id);
  if (!space) throw notFound("space");
  const nameOf = await readNames(
    db,
    caller.org,
    space.grants.map(({ subject }) => subject),
  );
  return {
    ...space,
    grants: space.grants.map(({ subject, role }) => ({ ...nameOf(subject), role })),
    revision: revisionOf(space.name, space.grants, space.deleted),
  };
}

function addedSubjects(before: Grant[], after: Grant[]): string[] {
  const had = new Set(before.map(({ subject }) => subject));
  return after.map(({ subject }) => subject).filter((subject) => !had.has(subject));
}

export async function createSpace(
  services: AdminServices,
  caller: Caller,
  wanted: z.infer<typeof newSpace>,
): Promise<string> {
  let id = "";
  await changeAccess(services, caller, async (writing) => {
    id = await freeId(writing, "space", wanted.id);
    await refuseUnknownSubjects(writing.transaction, writing.org, "grants", addedSubjects([], wanted.grants));
    return putSpaces(writing, [{ ...wanted, kind: "space", id, path: "" }]);
  });
  return id;
}

/** A deleted space comes back. */
export function changeSpace(
  services: AdminServices,
  caller: Caller,
  id: string,
  patch: z.infer<typeof spacePatch>,
): Promise<void> {
  return changeAccess(services, caller, async (writing) => {
    const stored = await readSpace(writing.transaction, caller, id);
    refuseIfStale(patch.revision, stored.revision, "space");
    const { name = stored.name, grants = stored.grants.map(({ subject, role }) => ({ subject, role })) } =
      patch;
    await refuseUnknownSubjects(
      writing.transaction,
      writing.org,
      "grants",
      addedSubjects(stored.grants, grants),
    );
    return putSpaces(writing, [{ kind: "space", id, name, grants, path: "" }]);
  });
}

export function removeSpace(services: AdminServices, caller: Caller, id: string): Promise<void> {
  return changeAccess(services, caller, async (writing) => {
    await readSpace(writing.transaction, caller, id);
    return deleteSpace(writing, id);
  });
}
