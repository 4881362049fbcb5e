import { z } from "zod";
import type { AdminServices } from "../../admin/authority.ts";
import type { Credentials } from "../../identity/credentials.ts";
import type { Clock } from "../../platform/clock.ts";
import { id } from "../../platform/fields.ts";
import type { Guard } from "../../platform/http/route.ts";
import { Problem } from "../../platform/problem.ts";
import { readForm } from "../forms.ts";
import { createPageGuards, type PageGuardServices, type SignedIn } from "../guards.ts";
import { ORG, orgPath } from "../paths.ts";

export interface AdminPageServices extends AdminServices {
  credentials: Credentials;
  clock: Clock;
  guards: Record<"admin" | "spaceAdmin", Guard<SignedIn>>;
}

export function adminPageGuards(services: PageGuardServices): AdminPageServices["guards"] {
  const { admin, signedIn } = createPageGuards(services);
  return {
    admin,
    spaceAdmin: {
      audience: "a signed-in admin or space admin",
      async admit(context) {
        const caller = await signedIn.admit(context);
        if (caller.viewer.person.admin || caller.viewer.administersAnySpace) return caller;
        throw new Problem(403, "This page is for admins and space admins.");
      },
    },
  };
}

export const ADMIN = `${ORG}/admin`;
export const params = z.object({ id });

/** A form has room for the 5,000 grants that a space may have. */
export const FORM = { method: "POST", readBody: readForm, maxBodyBytes: 4 * 2 ** 20 } as const;

export const ROWS = 50;
export const savedQuery = z.object({ saved: z.string().optional() });

export const LIST_OF = { space: "spaces", group: "groups", user: "people", page: "pages" } as const;
export type LinkedKind = keyof typeof LIST_OF;

export function recordPath(
  caller: SignedIn,
  kind: LinkedKind,
  id: string,
  query?: Parameters<typeof orgPath>[2],
): string {
  return orgPath(caller, `/admin/${LIST_OF[kind]}/${encodeURIComponent(id)}`, query);
}

/** `halfLifeHours` and `taken_over` become `Half life hours` and `Taken over`. */
export function inWords(name: string): string {
  const words = name
    .replace(/[._]|(?=[A-Z])/g, " ")
    .toLowerCase()
    .replace("foyer", "Foyer");
  return words.charAt(0).toUpperCase() + words.slice(1);
}
