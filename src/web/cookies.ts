import type { Context } from "hono";
import { generateCookie, getCookie } from "hono/cookie";
import { LRUCache } from "lru-cache";
import { hashOf } from "../identity/secrets.ts";
import { ensure } from "../platform/collections.ts";
import type { Config } from "../platform/config.ts";
import { publicOrigin } from "./paths.ts";

const suffixes = new LRUCache<string, string>({ max: 1000 });

export interface OrgCookie {
  read(context: Context, orgId: string): string | undefined;
  /** Its values for all organisations. */
  readAll(context: Context): string[];
  /** The request, where there is one, can show that a proxy ends HTTPS. */
  set(response: Response, orgId: string, value: string, lifetimeMs: number, request?: Context): Response;
  clear(response: Response, orgId: string): Response;
}

/**
 * A cookie that each organisation has its own of. The name keeps them apart and not the path, because
 * `__Host-`, which stops a neighbouring subdomain from planting one, demands the path `/`.
 */
export function orgCookie(config: Config, purpose: string): OrgCookie {
  const isHttps = config.FOYER_PUBLIC_URL?.startsWith("https:") ?? false;
  const prefix = `${isHttps ? "__Host-" : ""}foyer-${purpose}-`;
  const nameFor = (orgId: string): string =>
    prefix + ensure(suffixes, orgId, () => hashOf(orgId).slice(0, 16));

  const set: OrgCookie["set"] = (response, orgId, value, lifetimeMs, request) => {
    const options = {
      path: "/",
      httpOnly: true,
      sameSite: "Lax",
      secure: request ? publicOrigin(config, request).startsWith("https:") : isHttps,
      maxAge: lifetimeMs / 1000,
    } as const;
    response.headers.append("set-cookie", generateCookie(nameFor(orgId), value, options));
    return response;
  };

  return {
    read: (context, orgId) => getCookie(context, nameFor(orgId)),
    readAll: (context) =>
      Object.entries(getCookie(context)).flatMap(([name, value]) => (name.startsWith(prefix) ? value : [])),
    set,
    clear: (response, orgId) => set(response, orgId, "", 0),
  };
}

export const sessionCookie = (config: Config): OrgCookie => orgCookie(config, "session");
