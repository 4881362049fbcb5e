import type { Context } from "hono";

const ACCEPTS_GZIP = /\bgzip(?!\s*;\s*q=0(?:\.0*)?\s*(?:,|$))/i;

export function acceptsGzip({ req }: Context): boolean {
  return ACCEPTS_GZIP.test(req.header("accept-encoding") ?? "");
}
