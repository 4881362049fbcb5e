import type { JSX } from "hono/jsx/jsx-runtime";

const POLICY = [
  "default-src 'none'",
  "style-src 'self'",
  "script-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "form-action 'self'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join("; ");

const PRIVATE = { "cache-control": "no-store", "referrer-policy": "same-origin" };

export async function html(page: JSX.Element, status = 200): Promise<Response> {
  return new Response(`<!doctype html>${await (await page).toString()}`, {
    status,
    headers: {
      ...PRIVATE,
      "content-type": "text/html; charset=utf-8",
      "content-security-policy": POLICY,
      "x-content-type-options": "nosniff",
    },
  });
}

export function redirect(location: string): Response {
  return new Response(null, { status: 303, headers: { ...PRIVATE, location } });
}
