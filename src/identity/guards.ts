import type { Context } from "hono";
import type { AsPerson, InOrganisation } from "../permissions/permissions.ts";
import type { Viewer } from "../permissions/viewer.ts";
import { id } from "../platform/fields.ts";
import { parsedHeader } from "../platform/http/headers.ts";
import { type Expect, type Guard, percentDecoded } from "../platform/http/route.ts";
import { Problem, parseOrRefuse } from "../platform/problem.ts";
import type { Credential, Credentials } from "./credentials.ts";
import type { KeyScope } from "./keys.ts";
import type { RateLimits } from "./rate-limits.ts";
import type { RootKey } from "./root-key.ts";

/** Whoever a bearer secret stands for. With a viewer the call has exactly that person's rights. */
export interface Caller extends InOrganisation {
  credential: Credential;
  viewer: Viewer | undefined;
}

export interface Guards {
  operator: Guard<undefined>;
  /** The key that the operator made for the wiki's back end: the only one that reaches tokens. */
  backEnd: Guard<Caller>;
  sync: Guard<Caller>;
  events: Guard<Caller>;
  scim: Guard<Caller>;
  /** Admins and space admins too. */
  analytics: Guard<Caller>;
  admin: Guard<Caller>;
  /** Also the admin of any one space: the handler must check which. */
  spaceAdmin: Guard<Caller>;
  person: Guard<AsPerson>;
  /** A person, also through an `embed` token. */
  embedded: Guard<AsPerson>;
}

/** Whether a key is calling as itself, and may do this kind of work. */
export function keyAllows({ credential, viewer }: Caller, scope: KeyScope): boolean {
  return !viewer && (credential.scope === "full" || credential.scope.split(" ").includes(scope));
}

type Admits = (caller: Caller) => boolean;

const BEARER = /^Bearer +(.+)$/i;

function bearerSecret(context: Context): string {
  const secret = BEARER.exec(parsedHeader(context, "authorization") ?? "")?.[1];
  if (!secret) throw new Problem(401, "Send a key or a token as Authorization: Bearer.");
  return secret;
}

function refuseSecret(): never {
  throw new Problem(401, "The key or token is unknown, expired or revoked.");
}

export function createGuards(services: {
  credentials: Credentials;
  rootKey: RootKey;
  rateLimits: RateLimits;
}): Guards {
  const { credentials, rootKey, rateLimits } = services;

  async function identify(
    context: Context,
    audience: string,
    admits: Admits,
    expect?: Expect,
  ): Promise<Caller> {
    const { credential, entered } =
      (await credentials.check(bearerSecret(context), expect)) ?? refuseSecret();
    if (credential.kind === "session") refuseSecret();
    const { org, versions, resident } = entered;
    const actingAs = parsedHeader(context, "foyer-user");
    let viewer: Viewer | undefined;
    if (actingAs !== undefined) {
      if (credential.person || credential.scope !== "full")
        throw new Problem(403, "Foyer-User needs the API key.");
      const person = parseOrRefuse(id, percentDecoded(actingAs, "Foyer-User"), "Foyer-User");
      viewer = await resident.access.viewer(person, versions.access);
      if (!viewer) throw new Problem(403, "Foyer-User: no such active person.");
    } else if (credential.person) {
      viewer =
        resident.access.heldViewer(credential.person, versions.access) ??
        (await resident.access.viewer(credential.person, versions.access)) ??
        refuseSecret();
    }
    const caller = { org, versions, resident, credential, viewer };
    if (credential.person) rateLimits.person(caller as AsPerson, context.req.method);
    if (!admits(caller)) throw new Problem(403, `This call is for ${audience}.`);
    return caller;
  }

  function guard<Admitted>(audience: string, admits: Admits): Guard<Caller & Admitted> {
    return {
      audience,
      admit: (context, expect) => identify(context, audience, admits, expect) as Promise<Caller & Admitted>,
    };
  }

  const isFull = ({ credential }: Caller): boolean => credential.scope === "full";
  const isAdmin = (caller: Caller): boolean => isFull(caller) && (caller.viewer?.person.admin ?? true);
  const isSpaceAdmin = (caller: Caller): boolean =>
    isAdmin(caller) || (isFull(caller) && !!caller.viewer && caller.viewer.administersAnySpace);
  const keyFor = (scope: KeyScope) =>
    guard(`the API key or a key with the scope ${scope}`, (caller) => keyAllows(caller, scope));

  return {
    operator: {
      audience: "the root key",
      async admit(context) {
        if (!rootKey.matches(bearerSecret(context))) throw new Problem(401, "This call is for the root key.");
      },
    },
    backEnd: guard("the organisation's API key", (caller) => !caller.viewer && isFull(caller)),
    sync: keyFor("sync"),
    events: keyFor("events"),
    scim: keyFor("scim"),
    analytics: guard(
      "an admin, a space admin, the API key or a key with the scope analytics",
      (caller) => isSpaceAdmin(caller) || keyAllows(caller, "analytics"),
    ),
    admin: guard("an admin or the API key", isAdmin),
    spaceAdmin: guard("an admin, a space admin or the API key", isSpaceAdmin),
    person: guard<AsPerson>("a person", (caller) => isFull(caller) && caller.viewer !== undefined),
    embedded: guard<AsPerson>("a person, also with an embed token", ({ viewer }) => viewer !== undefined),
  };
}
