import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";
import { afterAll } from "vitest";

/** A server on loopback that counts the connections made to it. */
export async function startServer(listener?: RequestListener) {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  afterAll(() => void server.close().closeAllConnections());
  const started = { server, url: `http://127.0.0.1:${server.address().port}`, connections: 0 };
  server.on("connection", () => started.connections++);
  return started;
}

/** A real OpenID provider. Its sign-in page asks for an account's claims as JSON, and believes them. */
export async function startProvider() {
  const { server, url } = await startServer();
  const accounts = new Map<string, object>();
  const redirectUris = new Set<string>();
  const provider = new Provider(url, {
    clients: [{ client_id: "foyer", client_secret: "hush-hush", redirect_uris: [`${url}/unused`] }],
    claims: { email: ["email", "email_verified"], profile: ["wiki_id"] },
    pkce: { required: () => true },
    cookies: { keys: ["for-tests"] },
    features: { devInteractions: { enabled: false } },
    ttl: { Interaction: 600, Session: 600, Grant: 600, AccessToken: 600, IdToken: 600 },
    findAccount: (_context, accountId) => ({ accountId, claims: () => accounts.get(accountId) }),
  });
  provider.Client.prototype.redirectUriAllowed = (uri) => redirectUris.has(uri);

  const respond = provider.callback();
  server.on("request", async (request, response) => {
    if (!request.url.startsWith("/interaction/")) return respond(request, response);
    if (request.method === "GET") {
      response.setHeader("content-type", "text/html");
      return response.end('<form method="post"><input name="claims"><button>Sign in</button></form>');
    }
    const claims = JSON.parse(new URLSearchParams(await text(request)).get("claims"));
    accounts.set(claims.sub, claims);
    const grant = new provider.Grant({ accountId: claims.sub, clientId: "foyer" });
    grant.addOIDCScope("openid email profile");
    const result = { login: { accountId: claims.sub }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  });

  return { url, redirectUris, settings: { issuer: url, clientId: "foyer", clientSecret: "hush-hush" } };
}

/** Follows redirects and keeps cookies, as a browser on one host does. */
export function visitor(cookie?: string) {
  const cookies = new Map<string, string>(cookie ? [[cookie.split("=")[0], cookie]] : []);

  async function go(url: string, request: RequestInit = {}, stopAt?: RegExp) {
    if (stopAt?.test(url)) return { url, status: 0, text: "" };
    const headers = { cookie: [...cookies.values()].join("; ") };
    const response = await fetch(url, { ...request, headers, redirect: "manual" });
    for (const set of response.headers.getSetCookie()) cookies.set(set.split("=")[0], set.split(";")[0]);
    const answer = { url, status: response.status, text: await response.text() };
    const location = response.headers.get("location");
    return location ? go(new URL(location, url).href, {}, stopAt) : answer;
  }

  async function signIn(start: string, claims: object, stopAt?: RegExp) {
    const body = new URLSearchParams({ claims: JSON.stringify(claims) });
    return go((await go(start)).url, { method: "POST", body }, stopAt);
  }

  return { go, signIn };
}
