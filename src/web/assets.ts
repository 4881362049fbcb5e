import { hash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import type { Context } from "hono";
import { getMimeType } from "hono/utils/mime";
import { z } from "zod";
import { anyone, type Route, route } from "../platform/http/route.ts";
import { notFound } from "../platform/problem.ts";
import { acceptsGzip } from "./compression.ts";

const FOLDER = new URL("assets/", import.meta.url);

const ASSETS = new Map(
  readdirSync(FOLDER).map((name) => {
    const content = new Uint8Array(readFileSync(new URL(name, FOLDER)));
    const gzipped = new Uint8Array(gzipSync(content));
    return [name, { content, gzipped, version: hash("sha256", content, "hex").slice(0, 12) }];
  }),
);

/** The address of a file in the assets folder. It changes with the content, so browsers may keep it for good. */
export function assetPath(name: string): string {
  const asset = ASSETS.get(name);
  if (!asset) throw new Error(`There is no asset ${name}.`);
  return `/assets/${asset.version}/${name}`;
}

function serve(context: Context, name: string, headers: Record<string, string>): Response {
  const asset = ASSETS.get(name);
  if (!asset) throw notFound("file");
  const type = getMimeType(name) ?? "application/octet-stream";
  const all = {
    "content-type": type,
    "x-content-type-options": "nosniff",
    vary: "accept-encoding",
    ...headers,
  };
  return acceptsGzip(context)
    ? new Response(asset.gzipped, { headers: { ...all, "content-encoding": "gzip" } })
    : new Response(asset.content, { headers: all });
}

export const assetRoutes: Route[] = [
  route({
    method: "GET",
    path: "/assets/:version/:name",
    summary: "A style sheet, script or image",
    guard: anyone,
    params: z.object({ version: z.string(), name: z.string() }),
    async handle({ params: { version, name }, context }) {
      // During a rolling upgrade a page may name another process's version. Ours will do, but not for keeping.
      const isOurs = version === ASSETS.get(name)?.version;
      return serve(context, name, {
        "cache-control": isOurs ? "public, max-age=31536000, immutable" : "no-store",
      });
    },
  }),
  route({
    method: "GET",
    path: "/embed.js",
    summary: "The script that a wiki adds to its pages",
    guard: anyone,
    handle: async ({ context }) =>
      serve(context, "embed.js", {
        "cache-control": "public, max-age=3600",
        "access-control-allow-origin": "*",
      }),
  }),
];
