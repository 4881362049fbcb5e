import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { type ServerType, serve } from "@hono/node-server";
import { createClient, type FoyerClient } from "foyer/client";
import { type Context, Hono } from "hono";
import { getCookie, setCookie } from "hono/cookie";
import { html } from "hono/html";
import { PAGES, PEOPLE } from "./content.ts";
import { allowOrigin, embedToken, sync } from "./foyer.ts";

/** Stands in for a real wiki's sign-in. */
const personOf = (context: Context): string => getCookie(context, "tiny-wiki-person") ?? "ada";

function createWiki(foyer: FoyerClient, foyerUrl: string): Hono {
  const layout = (context: Context, title: string, content: unknown) =>
    context.html(html`<!doctype html>
      <html lang="en">
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>${title}</title>
        <style>body { max-width: 40rem; margin: 2rem auto; padding: 0 1rem; font: 1rem/1.5 system-ui }</style>
        <script type="module" src="${new URL("/embed.js", foyerUrl)}"></script>
        <nav>
          <a href="/">Tiny wiki</a> · You are ${personOf(context)}. Become
          ${PEOPLE.map(({ id, name }) => html`<a href="/become/${id}">${name}</a> `)}
        </nav>
        <main><h1>${title}</h1>${content}</main>
      </html>`);

  return new Hono()
    .get("/", (context) => layout(context, "Worth reading", html`<foyer-home limit="10"></foyer-home>`))
    .get("/pages/:id", (context) => {
      const page = PAGES.find(({ id }) => id === context.req.param("id"));
      if (!page || page.readers?.includes(personOf(context)) === false) return context.notFound();
      return layout(
        context,
        page.title,
        html`<p>${page.text}</p><foyer-view page="${page.id}"></foyer-view>`,
      );
    })
    .post("/foyer-token", async (context) => context.json(await embedToken(foyer, personOf(context))))
    .get("/become/:id", (context) => {
      setCookie(context, "tiny-wiki-person", context.req.param("id"), { httpOnly: true, sameSite: "Lax" });
      return context.redirect("/");
    });
}

/** The API key can act as anyone, so it never leaves the wiki's server. */
export async function startWiki(
  service: { url: string; apiKey: string },
  port: number,
): Promise<{ url: string; server: ServerType }> {
  const foyer = createClient({ url: service.url, key: service.apiKey });
  const server = serve({ fetch: createWiki(foyer, service.url).fetch, hostname: "127.0.0.1", port });
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  await sync(foyer, url);
  await allowOrigin(foyer, url);
  return { url, server };
}
