import { randomUUID } from "node:crypto";
import { type RawBuilder, sql } from "kysely";
import { z } from "zod";
import { acting } from "../audit/actor.ts";
import type { Step } from "../catalog/catalog.ts";
import {
  type CatalogWriting,
  MANAGERS,
  type ManagedKind,
  type Manager,
  setManager,
  TABLE_OF,
} from "../catalog/management.ts";
import type { Caller } from "../identity/guards.ts";
import { id } from "../platform/fields.ts";
import { Problem } from "../platform/problem.ts";
import { type AdminServices, IN_FOYER } from "./authority.ts";
import { searchQuery } from "./listing.ts";

export const managedRecord = z.object({
  id,
  name: z.string(),
  managedBy: z.enum(MANAGERS),
  deleted: z.boolean(),
});
export type ManagedRecord = z.infer<typeof managedRecord>;

export const MANAGED_COLUMNS = sql`id, name, managed_by as "managedBy", deleted`;

export const recordQuery = searchQuery.extend({ only: z.enum([...MANAGERS, "deleted"]).optional() });

/** Deleted records are listed on request, because their manager decides whether a sync brings them back. */
export function recordFilter(only: z.infer<typeof recordQuery>["only"]): RawBuilder<boolean> {
  if (only === "deleted") return sql`deleted`;
  return only ? sql`not deleted and managed_by = ${only}` : sql`not deleted`;
}

/** Reading and writing share one lock, so nothing changes between a check and the write that it allows. */
export async function changeAccess({ catalog }: AdminServices, caller: Caller, access: Step): Promise<void> {
  await catalog.change(acting(caller), { access }, IN_FOYER);
}

/** The wanted id, or one that no wiki will ever send. */
export async function freeId(
  { transaction, org }: CatalogWriting,
  kind: ManagedKind,
  wanted?: string,
): Promise<string> {
  if (!wanted) return randomUUID();
  const taken = await transaction
    .selectFrom(TABLE_OF[kind])
    .select("id")
    .where("org", "=", org)
    .where("id", "=", wanted)
    .executeTakeFirst();
  if (taken) throw new Problem(409, `id: a ${kind} with this id exists, or did.`);
  return wanted;
}

export function changeManager(
  services: AdminServices,
  caller: Caller,
  kind: ManagedKind,
  id: string,
  manager: Manager,
): Promise<void> {
  return changeAccess(services, caller, (writing) => setManager(writing, kind, id, manager));
}
