import { shortHash } from "../../home/cursor.ts";
import type { ItemNode } from "../../permissions/item-node.ts";
import { ensure } from "../../platform/collections.ts";
import type { ItemRef } from "../../platform/item-ref.ts";
import type { TitleWords } from "../duplicates/title-words.ts";
import { Meanings } from "../meaning/meanings.ts";
import { isQuestion } from "../tables.ts";
import { ALL_TEXT, type Field, forEachTerm, IMPACT_BITS, MAX_IMPACT, TITLE } from "../terms.ts";
import type { SplitText } from "./highlights.ts";
import type { IndexChanges } from "./index-changes.ts";
import { type Term, Vocabulary } from "./vocabulary.ts";

const MAX_HELD_POSTINGS = 8_000_000;

/** Any change in the index makes a new one, so what queries work out about it is kept on it. */
export class Document {
  readonly ref: ItemRef;
  readonly isQuestion: boolean;
  /** As indexed: for comparing, never for showing. */
  readonly title: string;
  readonly topics: string[];
  node: ItemNode | undefined = undefined;
  titleWords: TitleWords | undefined = undefined;
  shownTitle: SplitText | undefined = undefined;
  #hash: string | undefined = undefined;

  constructor(ref: ItemRef, title: string, topics: string[]) {
    this.ref = ref;
    this.isQuestion = isQuestion(ref);
    this.title = title;
    this.topics = topics;
  }

  /** Names it in a cursor. */
  get hash(): string {
    this.#hash ??= shortHash(this.ref);
    return this.#hash;
  }
}

/**
 * What a process holds of one organisation's index. Documents sit in slots. One whose text changes moves to a
 * new slot and leaves a dead one, so held postings only ever grow.
 */
export class IndexCopy {
  version = 0;
  /** Live documents. */
  size = 0;
  readonly documents: Document[] = [];
  /** 0 in a dead slot. */
  readonly boosts: number[] = [];
  /** Positions in `spaceIds`. */
  readonly spaces: number[] = [];
  readonly spaceIds: string[] = [];
  readonly vocabularies = { [ALL_TEXT]: new Vocabulary(ALL_TEXT), [TITLE]: new Vocabulary(TITLE) };
  readonly meanings = new Meanings();
  readonly #slotOfNumber: number[] = [];
  readonly #spacePositions = new Map<string, number>();
  readonly #held: Term[] = [];
  #heldPostings = 0;

  get isMostlyDead(): boolean {
    return this.documents.length > 2 * this.size + 10_000;
  }

  apply({ documents, counts }: Pick<IndexChanges, "documents" | "counts">): void {
    const vocabularyOf = (key: string): Vocabulary => this.vocabularies[key[0] as Field];
    for (const [key, count] of counts) vocabularyOf(key).set(key.slice(1), count);
    for (const [number, ref, title, space, topics, boost, meaning, terms] of documents) {
      let slot = this.#slotOfNumber[number];
      if (slot !== undefined && this.boosts[slot]) {
        this.boosts[slot] = 0;
        this.size--;
      }
      if (boost === 0) continue;
      if (slot === undefined || terms) slot = this.documents.length;
      this.size++;
      this.#slotOfNumber[number] = slot;
      this.documents[slot] = new Document(ref, title, topics);
      this.boosts[slot] = boost;
      this.spaces[slot] = ensure(this.#spacePositions, space, () => this.spaceIds.push(space) - 1);
      this.meanings.set(slot, meaning);
      const start = slot << IMPACT_BITS;
      if (terms)
        forEachTerm(terms, (key, impact) =>
          vocabularyOf(key)
            .termOf(key.slice(1))
            ?.postings?.push(start | impact),
        );
    }
  }

  hold(term: Term, blocks: number[][]): void {
    const postings: number[] = [];
    for (const block of blocks) {
      for (const entry of block) {
        const slot = this.#slotOfNumber[entry >> IMPACT_BITS];
        if (slot !== undefined) postings.push((slot << IMPACT_BITS) | (entry & MAX_IMPACT));
      }
    }
    term.postings = postings;
    this.#held.push(term);
    this.#heldPostings += postings.length;
  }

  releaseIfFull(): void {
    if (this.#heldPostings < MAX_HELD_POSTINGS) return;
    for (const term of this.#held.splice(0)) term.postings = undefined;
    this.#heldPostings = 0;
  }
}
