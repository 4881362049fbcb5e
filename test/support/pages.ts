import { findOrganisation } from "../../src/catalog/organisations.ts";
import type { RunningService } from "../../src/cli/service.ts";
import { sessionCookie } from "../../src/web/cookies.ts";
import { orgPath } from "../../src/web/paths.ts";

type Fields = Record<string, string> | string[][];

/** A session's cookie as `name=value`, made without going through a sign-in. */
export async function sessionOf({ services }: RunningService, orgId: string, person: string) {
  const { org } = await findOrganisation(services.db, orgId);
  const { secret } = await services.credentials.issue({ org, kind: "session", scope: "full", person });
  const response = sessionCookie(services.config).set(new Response(), orgId, secret, 1000);
  return response.headers.get("set-cookie").split(";")[0];
}

/** Opens an organisation's pages and posts its forms as a browser without JavaScript does. Redirects are not followed. */
export function pageClient(url: string, orgId: string, cookie = "") {
  async function send(path: string, request: RequestInit = {}) {
    const response = await fetch(url + (path.startsWith("/o/") ? path : orgPath(orgId, path)), {
      ...request,
      redirect: "manual",
      headers: { cookie, ...request.headers },
    });
    const { status, headers } = response;
    return { status, headers, location: headers.get("location"), text: await response.text() };
  }

  return {
    get: (path: string, headers: Record<string, string> = {}) => send(path, { headers }),
    post: (path: string, fields: Fields = {}, headers: Record<string, string> = { origin: url }) =>
      send(path, { method: "POST", headers, body: new URLSearchParams(fields) }),
  };
}

/** The organisation's pages as a signed-in person sees them. Paths are those after `/o/:org`. */
export async function pagesAs(foyer: RunningService, org: { id: string }, person: string) {
  return pageClient(foyer.url, org.id, await sessionOf(foyer, org.id, person));
}
