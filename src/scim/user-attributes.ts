import SCIMMY from "scimmy";
import { z } from "zod";
import { id, listOf, text, unlessBlank } from "../platform/fields.ts";
import { parseOrRefuse } from "../platform/problem.ts";
import { parseFilter } from "./filters.ts";
import type { Operation } from "./operations.ts";
import { caseless, isRecord, ScimProblem, spelling } from "./protocol.ts";

/** Entra ID sends "True" and "False". */
const flag = z.union(
  [z.boolean(), z.stringbool({ truthy: ["true"], falsy: ["false"] })],
  "must be true or false",
);

const words = unlessBlank(text(300));
const NAME = { formatted: words, givenName: words, familyName: words };
const EMAIL = {
  value: unlessBlank(text(320)),
  type: z
    .string()
    .toLowerCase()
    .pipe(z.enum(["work", "home", "other"]))
    .catch("other")
    .optional(),
  primary: flag.optional(),
};
const USER = {
  userName: text(320),
  externalId: unlessBlank(id),
  displayName: words,
  name: caseless(NAME).optional(),
  emails: listOf(caseless(EMAIL), 20).optional(),
  userType: words,
  active: flag.optional(),
};

/** All that Foyer keeps of a SCIM user. Phone numbers, addresses, passwords and the like are dropped unread. */
export const userBody = caseless(USER);
export type UserAttributes = z.infer<typeof userBody>;

export const KEPT = Object.keys(USER);
export const KEPT_PARTS: Record<string, string[]> = { name: Object.keys(NAME), emails: Object.keys(EMAIL) };

export function nameOf({ displayName, name }: Partial<UserAttributes>): string | undefined {
  const joined = [name?.givenName, name?.familyName].filter(Boolean).join(" ");
  return displayName ?? name?.formatted ?? (joined || undefined);
}

export function emailOf({ emails = [] }: Partial<UserAttributes>): string | null {
  const given = emails.filter(({ value }) => value);
  const chosen =
    given.find(({ primary }) => primary) ?? given.find(({ type }) => type === "work") ?? given[0];
  return chosen?.value ?? null;
}

/** The operation as RFC 7644 spells it, which is all that SCIMMY takes. None if Foyer does not keep its target. */
function standardised(user: UserAttributes, operation: Operation): object[] {
  const { filter, value } = operation;
  const attribute = spelling(KEPT, operation.attribute);
  const part = attribute && operation.part && spelling(KEPT_PARTS[attribute] ?? [], operation.part);
  if (!attribute || (operation.part && !part)) return [];
  if (attribute === "name" && !part && isRecord(value)) {
    return Object.entries(value).flatMap(([part, value]) =>
      standardised(user, { ...operation, part, value }),
    );
  }

  const path = `${attribute}${filter ? `[${filter}]` : ""}${part ? `.${part}` : ""}`;
  if (operation.op === "remove") return [{ op: "remove", path }];
  const whole = attribute === "emails" && !filter && isRecord(value) ? [value] : value;
  const parts: Record<string, z.ZodType> = { ...NAME, ...EMAIL };
  const schema = part ? parts[part] : filter ? caseless(EMAIL) : USER[attribute as keyof typeof USER];
  const checked = parseOrRefuse(schema as z.ZodType, whole, path);
  if (checked === undefined) return [{ op: "remove", path }];

  // Entra ID sets `emails[type eq "work"].value` also where there is no such address yet.
  const selector = filter ? parseFilter(filter) : undefined;
  if (part && selector?.op === "eq" && selector.attrPath === "type") {
    const type = EMAIL.type.parse(selector.compValue);
    if (user.emails?.some((email) => email.type === type))
      return [{ op: "replace", path: `emails[type eq "${type}"].${part}`, value: checked }];
    return [{ op: "add", path: attribute, value: [{ type, [part]: checked }] }];
  }
  return [{ op: operation.op, path, value: checked }];
}

export async function patchUser(stored: UserAttributes, operations: Operation[]): Promise<UserAttributes> {
  let user = stored;
  for (const operation of operations) {
    const Operations = standardised(user, operation) as never[];
    if (Operations.length === 0) continue;
    try {
      const patch = new SCIMMY.Messages.PatchOp({ schemas: [SCIMMY.Messages.PatchOp.id], Operations });
      const patched = await patch.apply(new SCIMMY.Schemas.User(user));
      if (patched) user = parseOrRefuse(userBody, JSON.parse(JSON.stringify(patched)), "value");
    } catch (error) {
      if (!(error instanceof SCIMMY.Types.Error || error instanceof TypeError)) throw error;
      const { scimType } = error as { scimType?: string };
      throw new ScimProblem(scimType || "invalidValue", error.message);
    }
  }
  return user;
}
