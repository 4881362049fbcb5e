import type { Context } from "hono";
import type { Credentials } from "../../identity/credentials.ts";
import { orgIdOf } from "../../permissions/permissions.ts";
import type { Config } from "../../platform/config.ts";
import { sessionCookie } from "../cookies.ts";
import type { SignedIn, Visitor } from "../guards.ts";
import { orgPath, publicOrigin, returnPath } from "../paths.ts";
import { redirect } from "../responses.ts";

interface Services {
  config: Config;
  credentials: Credentials;
}

export function callbackUrl(config: Config, context: Context, visitor: Visitor): string {
  return publicOrigin(config, context) + orgPath(visitor, "/sign-in/callback");
}

interface NewSession {
  person: string;
  /** No admin could have arranged this sign-in for themselves. */
  proven: boolean;
  lifetimeMs: number;
  next?: string | undefined;
}

export const isProven = ({ credential }: SignedIn): boolean => credential.scope === "full";

/** Replaces whatever session the browser had, and leads on to `next`. */
export async function startSession(
  { config, credentials }: Services,
  context: Context,
  visitor: Visitor,
  { person, proven, lifetimeMs, next }: NewSession,
): Promise<Response> {
  if (visitor.viewer) await credentials.revoke(visitor.credential);
  const { secret } = await credentials.issue({
    org: visitor.org,
    kind: "session",
    scope: proven ? "full" : "unproven",
    person,
    lifetimeMs,
  });
  return sessionCookie(config).set(
    redirect(returnPath(visitor, next)),
    orgIdOf(visitor),
    secret,
    lifetimeMs,
    context,
  );
}

export async function endSession({ config, credentials }: Services, visitor: Visitor): Promise<Response> {
  if (visitor.viewer) await credentials.revoke(visitor.credential);
  return sessionCookie(config).clear(redirect(orgPath(visitor, "/sign-in")), orgIdOf(visitor));
}
