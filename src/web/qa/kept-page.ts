import { hash } from "node:crypto";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { Context } from "hono";
import { acceptsGzip } from "../compression.ts";

interface Copy {
  bytes: Uint8Array<ArrayBuffer>;
  headers: Record<string, string>;
}

/** A response that is ready to be sent any number of times. */
export interface KeptPage {
  tag: string;
  /** The headers of a 304. */
  caching: Record<string, string>;
  plain: Copy;
  gzipped: Copy;
}

const compress = promisify(gzip);

export async function keepPage(response: Response): Promise<KeptPage> {
  const bytes = new Uint8Array(await response.arrayBuffer());
  const tag = `"${hash("sha256", bytes, "base64url").slice(0, 22)}"`;
  // `no-cache` has browsers and proxies ask each time, so that closing a space holds for their copies too.
  const caching = { etag: `W/${tag}`, "cache-control": "no-cache", vary: "cookie, accept-encoding" };
  const copyOf = (bytes: Copy["bytes"], more = {}): Copy => ({
    bytes,
    headers: {
      "content-length": String(bytes.length),
      ...Object.fromEntries(response.headers),
      ...caching,
      ...more,
    },
  });
  const gzipped = copyOf(new Uint8Array(await compress(bytes)), { "content-encoding": "gzip" });
  return { tag, caching, plain: copyOf(bytes), gzipped };
}

export function sendPage({ tag, caching, plain, gzipped }: KeptPage, context: Context): Response {
  if (context.req.header("if-none-match")?.includes(tag))
    return new Response(null, { status: 304, headers: { ...caching } });
  const { bytes, headers } = acceptsGzip(context) ? gzipped : plain;
  return new Response(bytes, { headers });
}
