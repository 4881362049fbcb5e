import { setImmediate } from "node:timers/promises";
import { coalesce } from "../../platform/coalesce.ts";
import { chunksOf } from "../../platform/collections.ts";
import type { Db } from "../../platform/database/database.ts";
import { readIndexChanges, readWholeIndex } from "./index-changes.ts";
import { IndexCopy } from "./index-copy.ts";
import type { Term } from "./vocabulary.ts";

const ROWS_PER_TURN = 10_000;

export interface IndexLoader {
  /** A copy at the version or a later one. */
  at(version: number): Promise<IndexCopy>;
  /** Gives the copy's terms their postings, until the caller next waits. False if the copy has been replaced. */
  hold(copy: IndexCopy, terms: Term[]): Promise<boolean>;
}

const isHeld = ({ postings }: Term): boolean => postings !== undefined;

export function createIndexLoader(db: Db, request: { org: string; model: string | undefined }): IndexLoader {
  let index = new IndexCopy();

  // In turns, because a large index would hold the event loop for a second.
  async function loadAfresh(): Promise<void> {
    const { version, documents, counts } = await readWholeIndex(db, request);
    const fresh = new IndexCopy();
    const parts = [
      ...Array.from(chunksOf(documents, ROWS_PER_TURN), (some) => ({ documents: some, counts: [] })),
      ...Array.from(chunksOf(counts, ROWS_PER_TURN), (some) => ({ documents: [], counts: some })),
    ];
    for (const part of parts) {
      fresh.apply(part);
      await setImmediate();
    }
    fresh.version = version;
    index = fresh;
  }

  const update = coalesce(async (requests: { version: number; copy?: IndexCopy; terms: Term[] }[]) => {
    if (index.version === 0 || index.isMostlyDead) await loadAfresh();
    index.releaseIfFull();
    const wanted = new Set(requests.flatMap(({ copy, terms }) => (copy === index ? terms : [])));
    const missing = [...wanted].filter((term) => !isHeld(term));
    if (missing.length === 0 && requests.every(({ version }) => version <= index.version)) return;
    const changes = await readIndexChanges(
      db,
      request,
      index.version,
      missing.map(({ key }) => key),
    );
    if (!changes) return loadAfresh();
    index.apply(changes);
    index.version = changes.version;
    for (const [position, term] of missing.entries()) index.hold(term, changes.postings[position] ?? []);
  });

  return {
    async at(version) {
      if (index.version < version) await update({ version, terms: [] });
      return index;
    },
    async hold(copy, terms) {
      if (terms.every(isHeld)) return true;
      await update({ version: 0, copy, terms });
      return terms.every(isHeld);
    },
  };
}
