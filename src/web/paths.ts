import type { Context } from "hono";
import { type InOrganisation, orgIdOf } from "../permissions/permissions.ts";
import type { Config } from "../platform/config.ts";

/** The start of every page's route. */
export const ORG = "/o/:org";

type Query = Record<string, string | number | null | undefined>;

/** An address within an organisation. Ids in `path` must be percent-encoded; empty query values are left out. */
export function orgPath(where: InOrganisation | string, path = "/", query: Query = {}): string {
  const id = typeof where === "string" ? where : orgIdOf(where);
  const search = new URLSearchParams();
  for (const [name, value] of Object.entries(query))
    if (value || value === 0) search.set(name, String(value));
  return `/o/${encodeURIComponent(id)}${path}${search.size > 0 ? `?${search}` : ""}`;
}

const ANY_ORIGIN = "http://foyer.invalid";

/** The address that a request asks to return to, if it is one of the organisation's pages, and else its home. */
export function returnPath(where: InOrganisation | string, wanted: string | undefined): string {
  const home = orgPath(where);
  const url = URL.parse(wanted ?? home, ANY_ORIGIN);
  return url?.origin === ANY_ORIGIN && url.pathname.startsWith(home)
    ? url.href.slice(ANY_ORIGIN.length)
    : home;
}

/** Where browsers reach the service. Of a proxy's headers only "this was HTTPS" is believed: a lie gains nothing. */
export function publicOrigin(config: Config, context: Context): string {
  if (config.FOYER_PUBLIC_URL) return config.FOYER_PUBLIC_URL;
  const { origin, host } = new URL(context.req.url);
  return context.req.header("x-forwarded-proto")?.startsWith("https") ? `https://${host}` : origin;
}

/** A wiki may report any text as a page's address; `javascript:` must not become a link. */
export function webAddress(url: string): string | undefined {
  const parsed = URL.parse(url);
  return parsed?.protocol === "https:" || parsed?.protocol === "http:" ? parsed.href : undefined;
}
