import { z } from "zod";
import { member, ROLES, recordName, subject } from "../../catalog/records.ts";
import { id, listOf } from "../../platform/fields.ts";

export const groupRow = z.strictObject({
  group: id,
  name: recordName.nullish(),
  members: listOf(member, 200_000).nullish(),
  remove: z.boolean().nullish().describe("Takes these members out of the group."),
});
export type GroupRow = z.infer<typeof groupRow>;

export const grantRow = z.strictObject({
  space: id,
  name: recordName.nullish(),
  subject,
  role: z.enum([...ROLES, "none"]).describe("none revokes the subject's grant."),
});
export type GrantRow = z.infer<typeof grantRow>;
