import type { Result } from "hono/router";
import { TrieRouter } from "hono/router/trie-router";

/**
 * A path without parameters is one lookup, and wins over a pattern that also fits it. Hono's own quick router
 * gives way to the slow one for all routes once any two overlap, as `/questions/tagged/:topics` and `/questions/:id/vote` do.
 */
export class StaticFirstRouter<Handler> extends TrieRouter<Handler> {
  readonly #exact = new Map<string, Record<string, Result<Handler>>>();

  override add(method: string, path: string, handler: Handler): void {
    if (/[:*]/.test(path)) super.add(method, path, handler);
    else this.#exact.set(path, { [method]: [[[handler, {}]]], ...this.#exact.get(path) });
  }

  override match(method: string, path: string): Result<Handler> {
    return this.#exact.get(path)?.[method] ?? super.match(method, path);
  }
}
