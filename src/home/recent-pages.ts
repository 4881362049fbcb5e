import { hash } from "node:crypto";
import { sql } from "kysely";
import { LRUCache } from "lru-cache";
import type { InOrganisation, Resident } from "../permissions/permissions.ts";
import { type Db, inSpaces } from "../platform/database/database.ts";
import type { ItemRef } from "../platform/item-ref.ts";
import { PageCandidate } from "./candidate.ts";

export type RecentPages = (
  within: InOrganisation,
  spaces: string[],
  topic: string | undefined,
) => AsyncGenerator<PageCandidate[]>;

interface Stretch {
  candidates: PageCandidate[];
  /** Absent at the end of the pages. */
  last: { ref: ItemRef; updated_at: Date } | undefined;
}

const FIRST_STRETCH = 100;
const LONGEST_STRETCH = 2000;
/** Up to this many spaces are read one by one from their index; more are filtered from the organisation's. */
const FEW_SPACES = 20;

/** Yields every current page of the spaces, latest update first, in growing stretches. */
export function createRecentPages(db: Db): RecentPages {
  // Ids and order only, under the items version. People with the same spaces share them.
  // They go with the resident, because a candidate keeps its node, which means nothing to the next resident's viewers.
  const heldByResident = new WeakMap<
    Resident,
    { version: number; stretches: LRUCache<string, Promise<Stretch>> }
  >();

  function stretchesOf({ resident, versions }: InOrganisation) {
    const held = heldByResident.getOrInsertComputed(resident, () => ({
      version: 0,
      stretches: new LRUCache<string, Promise<Stretch>>({ maxSize: 200_000 }),
    }));
    if (held.version < versions.items) {
      held.version = versions.items;
      held.stretches.clear();
    }
    return held.stretches;
  }

  async function read(
    org: string,
    spaces: string[],
    topic: string | undefined,
    after: Stretch["last"],
    length: number,
  ) {
    const newestOf = (spaceTest: ReturnType<typeof sql>) => sql`
      select ref, updated_at from items
      where org = ${org} and kind = 'page' and status = 'current' and not deleted and ${spaceTest}
        ${topic ? sql`and cardinality(topics) > 0 and topics @> ${[topic]}::text[]` : sql``}
        ${after ? sql`and (updated_at, ref) < (${after.updated_at}, ${after.ref})` : sql``}
      order by updated_at desc, ref desc limit ${length}`;
    const query =
      spaces.length > FEW_SPACES
        ? newestOf(inSpaces(spaces))
        : sql`select ref, updated_at from unnest(${spaces}::text[]) as wanted, lateral (${newestOf(sql`space = wanted`)}) as pages
              order by updated_at desc, ref desc limit ${length}`;
    const rows = (await query.execute(db)).rows as { ref: ItemRef; updated_at: Date }[];
    return {
      candidates: rows.map(({ ref }) => new PageCandidate([ref, 0, 0, 0, 0])),
      last: rows[length - 1],
    };
  }

  return async function* (within, spaces, topic) {
    if (spaces.length === 0) return;
    const { org, versions } = within;
    const stretches = stretchesOf(within);
    const filter = hash("sha256", JSON.stringify([spaces, topic]), "base64url");
    let after: Stretch["last"];
    for (let length = FIRST_STRETCH; ; length = Math.min(length * 4, LONGEST_STRETCH)) {
      const key = `${versions.items}:${filter}:${length}:${after?.updated_at.getTime()}:${after?.ref}`;
      let stretch = stretches.get(key);
      if (!stretch) {
        stretch = read(org, spaces, topic, after, length);
        stretches.set(key, stretch, { size: length });
        stretch.catch(() => stretches.delete(key));
      }
      const { candidates, last } = await stretch;
      yield candidates;
      if (!last) return;
      after = last;
    }
  };
}
