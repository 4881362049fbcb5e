import { setImmediate } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { coalesce } from "../../platform/coalesce.ts";
import { chunksOf, ensure } from "../../platform/collections.ts";
import type { Db } from "../../platform/database/database.ts";
import type { ItemRef } from "../../platform/item-ref.ts";
import { unavailable } from "../../platform/problem.ts";
import { Meanings } from "../meaning/meanings.ts";
import { forEachTerm, IMPACT_BITS, MAX_IMPACT } from "../terms.ts";
import { type IndexChanges, readIndexChanges, readWholeIndex } from "./index-changes.ts";
import { Vocabulary } from "./vocabulary.ts";

const MAX_HELD_POSTINGS = 8_000_000;
const ROWS_PER_TURN = 10_000;
/** Only a bulk load changes the index faster than it can be read. */
const MAX_ATTEMPTS = 5;

/**
 * What a process holds of one organisation's index. Documents sit in slots. One whose text changes moves to a
 * new slot and leaves a dead one, so held postings only ever grow.
 */
export class IndexCopy {
  version = 0;
  /** Live documents. */
  size = 0;
  readonly refs: ItemRef[] = [];
  readonly topics: string[][] = [];
  /** 0 in a dead slot. */
  readonly boosts: number[] = [];
  /** Positions in `spaceIds`. */
  readonly spaces: number[] = [];
  readonly spaceIds: string[] = [];
  readonly vocabulary = new Vocabulary();
  readonly meanings = new Meanings();
  /** Each posting is a slot and an impact. */
  readonly postings = new LRUCache<string, number[]>({
    maxSize: MAX_HELD_POSTINGS,
    sizeCalculation: (list) => list.length + 20,
  });
  readonly #slotOfNumber: number[] = [];
  readonly #spacePositions = new Map<string, number>();

  get isMostlyDead(): boolean {
    return this.refs.length > 2 * this.size + 10_000;
  }

  apply({ documents, counts }: Pick<IndexChanges, "documents" | "counts">): void {
    for (const [term, count] of counts) this.vocabulary.set(term, count);
    for (const [number, ref, space, topics, boost, meaning, terms] of documents) {
      let slot = this.#slotOfNumber[number];
      if (slot !== undefined && this.boosts[slot]) {
        this.boosts[slot] = 0;
        this.size--;
      }
      if (boost === 0) continue;
      if (slot === undefined || terms) slot = this.refs.push(ref) - 1;
      this.size++;
      this.#slotOfNumber[number] = slot;
      this.boosts[slot] = boost;
      this.topics[slot] = topics;
      this.spaces[slot] = ensure(this.#spacePositions, space, () => this.spaceIds.push(space) - 1);
      this.meanings.set(slot, ref, meaning);
      const start = slot << IMPACT_BITS;
      if (terms) forEachTerm(terms, (term, impact) => this.postings.peek(term)?.push(start | impact));
    }
  }

  hold(term: string, blocks: number[][]): number[] {
    const list: number[] = [];
    for (const block of blocks) {
      for (const entry of block) {
        const slot = this.#slotOfNumber[entry >> IMPACT_BITS];
        if (slot !== undefined) list.push((slot << IMPACT_BITS) | (entry & MAX_IMPACT));
      }
    }
    this.postings.set(term, list);
    return list;
  }
}

/** Postings, with the copy whose slots they name. */
export interface Loaded {
  index: IndexCopy;
  lists: Map<string, number[]>;
}

/** Gives a copy at the version or later, with the postings of the terms. */
export type LoadIndex = (version: number, terms?: string[]) => Promise<Loaded>;

export function createIndexLoader(db: Db, request: { org: string; model: string | undefined }): LoadIndex {
  let index = new IndexCopy();

  function held(terms: string[]): Loaded & { missing: string[] } {
    const lists = new Map<string, number[]>();
    const missing: string[] = [];
    for (const term of new Set(terms)) {
      const list = index.postings.get(term);
      if (list) lists.set(term, list);
      else missing.push(term);
    }
    return { index, lists, missing };
  }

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

  const update = coalesce(async (requests: { version: number; terms: string[] }[]): Promise<Loaded> => {
    const wanted = requests.flatMap(({ terms }) => terms);
    const isCurrent = (): boolean => requests.every(({ version }) => version <= index.version);
    if (index.version === 0 || index.isMostlyDead) await loadAfresh();
    for (let attempt = 1; ; attempt++) {
      const { lists, missing } = held(wanted);
      if (isCurrent() && (missing.length === 0 || index.size === 0)) return { index, lists };
      const changes = await readIndexChanges(db, request, index.version, missing);
      if (changes) {
        index.apply(changes);
        index.version = changes.version;
        for (const [position, term] of missing.entries())
          lists.set(term, index.hold(term, changes.postings[position] ?? []));
        return { index, lists };
      }
      if (attempt === MAX_ATTEMPTS) throw unavailable("search index");
      await loadAfresh();
    }
  });

  return async (version, terms = []) => {
    const loaded = held(terms);
    return index.version >= version && loaded.missing.length === 0 ? loaded : update({ version, terms });
  };
}
