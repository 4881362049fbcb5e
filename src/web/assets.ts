import { hash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { getMimeType } from "hono/utils/mime";
import { z } from "zod";
import { anyone, type Route, route } from "../platform/http/route.ts";
import { notFound } from "../platform/problem.ts";

const FOLDER = new URL("assets/", import.meta.url);

const ASSETS = new Map(
  readdirSync(FOLDER).map((name) => {
    const content = new Uint8Array(readFileSync(new URL(name, FOLDER)));
    return [name, { content, version: hash("sha256", content, "hex").slice(0, 12) }];
  }),
);

/** The address of a file in the assets folder. It changes with the content, so browsers may keep it for good. */
export function assetPath(name: string): string {
  const asset = ASSETS.get(name);
  if (!asset) throw new Error(`There is no asset ${name}.`);
  return `/assets/${asset.version}/${name}`;
}

function serve(name: string, headers: Record<string, string>): Response {
  const asset = ASSETS.get(name);
  if (!asset) throw notFound("file");
  const type = getMimeType(name) ?? "application/octet-stream";
  return new Response(asset.content, {
    headers: { "content-type": type, "x-content-type-options": "nosniff", ...headers },
  });
}

export const assetRoutes: Route[] = [
  route({
    method: "GET",
    path: "/assets/:version/:name",
    summary: "A style sheet, script or image",
    guard: anyone,
    params: z.object({ version: z.string(), name: z.string() }),
    async handle({ params: { version, name } }) {
      // During a rolling upgrade a page may name another process's version. Ours will do, but not for keeping.
      const isOurs = version === ASSETS.get(name)?.version;
      return serve(name, { "cache-control": isOurs ? "public, max-age=31536000, immutable" : "no-store" });
    },
  }),
  route({
    method: "GET",
    path: "/embed.js",
    summary: "The script that a wiki adds to its pages",
    guard: anyone,
    handle: async () =>
      serve("embed.js", { "cache-control": "public, max-age=3600", "access-control-allow-origin": "*" }),
  }),
];
