import fetch, { type BodyInit } from "node-fetch";
import type { CustomFetch } from "openid-client";
import { RequestFilteringHttpsAgent } from "request-filtering-agent";

const MAX_ANSWER_BYTES = 2 ** 20;

/**
 * An admin chooses the issuer and the issuer names further addresses, so every request must be HTTPS to a public
 * address, unless the operator has listed its origin. The agent checks the address that is really dialled.
 */
export function guardedFetch(allowedOrigins: string[]): CustomFetch {
  const publicOnly = new RequestFilteringHttpsAgent();
  return async (url, { method, headers, body, signal }) => {
    const { origin, protocol } = new URL(url);
    const isAllowed = allowedOrigins.includes(origin);
    if (!isAllowed && protocol !== "https:") throw new Error(`${origin} is not an HTTPS address.`);
    const answer = await fetch(url, {
      method,
      headers,
      body: body as BodyInit,
      signal,
      redirect: "manual",
      size: MAX_ANSWER_BYTES,
      agent: isAllowed ? undefined : publicOnly,
    });
    return new Response(await answer.arrayBuffer(), { status: answer.status, headers: [...answer.headers] });
  };
}
