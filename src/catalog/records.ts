import { z } from "zod";
import type { Clock } from "../platform/clock.ts";
import { id, listOf, pastTime, text } from "../platform/fields.ts";

export const ROLES = ["reader", "writer", "admin"] as const;
export type Role = (typeof ROLES)[number];

export const subject = z
  .string()
  .regex(
    /^(?:everyone|public|(?:user|group):[^\p{Cc}\p{Cs}]{1,200})$/u,
    "must be user:ID, group:ID, everyone or public",
  );

export const member = subject.regex(/^(?:user|group):/, "must be user:ID or group:ID");
const grant = z.strictObject({ subject, role: z.enum(ROLES) });
export type Grant = z.infer<typeof grant>;

export const MAX_GRANTS = 5000;
export const grantList = listOf(grant, MAX_GRANTS);
export const restriction = listOf(subject, 1000);
export const recordName = text(300);

const flag = z.boolean().nullish();

export const personBody = z.strictObject({
  name: recordName,
  email: text(320).nullish(),
  admin: flag,
  guest: flag,
  bot: flag,
  active: flag,
});

/** The body of each PUT call. An omitted optional field keeps its value, and `null` clears it. */
export function recordBodies(clock: Clock) {
  return {
    user: personBody,
    group: z.strictObject({ name: recordName, members: listOf(member, 200_000) }),
    space: z.strictObject({ name: recordName, grants: grantList }),
    page: z.strictObject({
      title: text(1000),
      url: text(4000),
      space: id,
      author: id,
      parent: id.nullish(),
      restrictedTo: restriction.nullish(),
      topics: listOf(id, 100).nullish(),
      status: z.enum(["current", "draft", "archived"]).nullish(),
      createdAt: pastTime(clock).nullish(),
      updatedAt: pastTime(clock).nullish(),
    }),
  };
}

export function recordSchema(clock: Clock) {
  const { user, group, space, page } = recordBodies(clock);
  return z.discriminatedUnion("kind", [
    user.extend({ kind: z.literal("user"), id }),
    group.extend({ kind: z.literal("group"), id }),
    space.extend({ kind: z.literal("space"), id }),
    page.extend({ kind: z.literal("page"), id }),
  ]);
}

export type CatalogRecord = z.infer<ReturnType<typeof recordSchema>>;
export type RecordKind = CatalogRecord["kind"];
export type RecordOf<Kind extends RecordKind> = Extract<CatalogRecord, { kind: Kind }>;
