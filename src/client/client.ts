import createFetchClient, { type Client } from "openapi-fetch";
import type { Paths, Problem } from "./paths.js";

export type FoyerClient = Client<Paths>;

export interface ClientOptions {
  /** The service's address, such as `https://foyer.example.com`. */
  url: string | URL;
  /** A key or a token. */
  key: string;
  /** With the API key, makes every call as this person. */
  user?: string;
  /** In place of the global one: for retries, time limits or a proxy. */
  fetch?: (request: Request) => Promise<Response>;
}

/** Each call gives `{data, error, response}`, and rejects only when no answer came. */
export function createClient({ url, key, user, fetch }: ClientOptions): FoyerClient {
  return createFetchClient<Paths>({
    baseUrl: `${String(url).replace(/\/+$/, "")}/api/v1`,
    // An empty id is sent and refused. Left out, it would give the call all the rights of the key.
    headers: { authorization: `Bearer ${key}`, "foyer-user": user && encodeURIComponent(user) },
    fetch,
  });
}

export class FoyerError extends Error {
  override readonly name = "FoyerError";
  readonly status: number;
  /** Absent when something other than Foyer answered, such as a proxy. */
  readonly problem: Problem | undefined;

  constructor({ status, statusText }: Response, body: unknown) {
    const problem = (body as Problem | undefined)?.detail ? (body as Problem) : undefined;
    super(`Foyer answered ${status}: ${problem?.detail ?? statusText}`);
    this.status = status;
    this.problem = problem;
  }
}

type Answer = { data?: unknown; error?: unknown; response: Response };

/** The data of a call that succeeds. A refusal is thrown as a `FoyerError`. */
export async function orThrow<Given extends Answer>(
  call: Promise<Given>,
): Promise<Extract<Given, { error?: never }>["data"]> {
  const { data, error, response } = await call;
  if (!response.ok) throw new FoyerError(response, error);
  return data;
}
