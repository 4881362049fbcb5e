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

const PAGE_HEADERS = {
  ...PRIVATE,
  "content-type": "text/html; charset=utf-8",
  "content-security-policy": POLICY,
  "x-content-type-options": "nosniff",
};

export async function documentOf(page: JSX.Element): Promise<string> {
  return `<!doctype html>${await (await page).toString()}`;
}

/** For a page that is put together from kept pieces. */
export function renderedHtml(document: string | Uint8Array<ArrayBuffer>, status = 200): Response {
  return new Response(document, { status, headers: { ...PAGE_HEADERS } });
}

export async function html(page: JSX.Element, status = 200): Promise<Response> {
  return renderedHtml(await documentOf(page), status);
}

export function redirect(location: string): Response {
  return new Response(null, { status: 303, headers: { ...PRIVATE, location } });
}
