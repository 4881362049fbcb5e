import { hash } from "node:crypto";
import type { ItemRef } from "../platform/item-ref.ts";
import { strangeCursor } from "../platform/keyset.ts";

/**
 * A cursor is the short hashes of the items shown so far, end to end. It refers to no stored state,
 * so paging survives a new ranking, another process and an emptied cache.
 */
const HASH_LENGTH = 6;
const MAX_SHOWN = 500;
const CURSOR = new RegExp(`^(?:[\\w-]{${HASH_LENGTH}}){1,${MAX_SHOWN}}$`);

export function shortHash(item: ItemRef): string {
  return hash("sha256", item, "base64url").slice(0, HASH_LENGTH);
}

/** An entry of a shared list, which keeps its hash once a cursor has needed it. */
export interface Pageable {
  readonly ref: ItemRef;
  hash: string | undefined;
}

export function cursorHash(entry: Pageable): string {
  entry.hash ??= shortHash(entry.ref);
  return entry.hash;
}

export function shownBefore(cursor: string | undefined): Set<string> {
  const shown = new Set<string>();
  if (!cursor) return shown;
  if (!CURSOR.test(cursor)) throw strangeCursor();
  for (let start = 0; start < cursor.length; start += HASH_LENGTH)
    shown.add(cursor.slice(start, start + HASH_LENGTH));
  return shown;
}

/** Nothing once 500 items have been shown. */
export function cursorAfter(cursor: string | undefined, shown: { candidate: Pageable }[]): string | null {
  let next = cursor ?? "";
  for (const { candidate } of shown) next += cursorHash(candidate);
  return next.length < MAX_SHOWN * HASH_LENGTH ? next : null;
}
