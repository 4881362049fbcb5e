import { LRUCache } from "lru-cache";
import { type Cache, ORDER_LENGTH } from "../../platform/cache/cache.ts";
import { MINUTE } from "../../platform/clock.ts";
import { anyOf, type Db } from "../../platform/database/database.ts";
import { within } from "../../platform/deadline.ts";
import type { Entry } from "./order.ts";
import { CACHE_WAIT_MS } from "./orders.ts";

export interface Body {
  revision: number;
  text: string;
}

/** The body of each post by id, at the entry's revision or a later one. */
export type ReadBodies = (org: string, entries: Entry[]) => Promise<Map<string, Body>>;

const KEPT_MS = 10 * MINUTE;
const MAX_HELD_CHARACTERS = 16_000_000;

/** Bodies are cached apart from the order, so that a vote costs no reading of text. */
export function createBodies({ db, cache }: { db: Db; cache: Cache }): ReadBodies {
  const held = new LRUCache<string, Body>({
    maxSize: MAX_HELD_CHARACTERS,
    sizeCalculation: ({ text }) => text.length + 100,
  });

  return async (org, entries) => {
    const keyOf = (id: string): string => `qa:body:${org}${id}`;
    const wanted = new Map(entries.map(([id, , , , , , revision]) => [id, revision]));
    const found = new Map<string, Body>();

    function offer(id: string, body: Body | undefined): void {
      if (!body || body.revision < (wanted.get(id) ?? 0)) return;
      wanted.delete(id);
      found.set(id, body);
      held.set(keyOf(id), body);
    }

    for (const [id] of entries) offer(id, held.get(keyOf(id)));
    if (wanted.size === 0) return found;

    const ids = [...wanted.keys()];
    const cached = await within(CACHE_WAIT_MS, cache.get(ids.map(keyOf))).catch(() => []);
    for (const [index, value] of cached.entries()) {
      if (!value) continue;
      const revision = Number(value.toString("latin1", 0, ORDER_LENGTH));
      offer(ids[index] as string, { revision, text: value.toString("utf8", ORDER_LENGTH) });
    }
    if (wanted.size === 0) return found;

    const rows = await db
      .selectFrom("qa_posts")
      .select(["id", "revision", "body"])
      .where("org", "=", org)
      .where("id", "=", anyOf(wanted.keys()))
      .execute();
    const fresh = rows.map(({ id, revision, body }) => {
      offer(id, { revision, text: body });
      return { key: keyOf(id), value: Buffer.from(String(revision).padStart(ORDER_LENGTH, "0") + body) };
    });
    // The reader has the bodies, whether or not the cache takes them.
    cache.setLatest(fresh, KEPT_MS).catch(() => {});
    return found;
  };
}
