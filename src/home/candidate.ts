import type { ScoredEntry } from "../aggregate/scores.ts";
import type { Item } from "../permissions/item-index.ts";
import type { ItemNode } from "../permissions/item-node.ts";
import type { Candidate } from "../permissions/visible.ts";
import type { ItemRef } from "../platform/item-ref.ts";
import type { Fingerprint } from "./bloom.ts";

/** The fallback chain, in order; then what joins the personal order, and a team's own list. */
export const SOURCES = ["trending", "space", "popular", "followed", "recent", "new", "team"] as const;
export type Source = (typeof SOURCES)[number];

/** Why the personal order raised a page. */
export const REASONS = ["alike", "author", "space", "since-last-visit"] as const;
export type Reason = (typeof REASONS)[number];

/** An entry of a list that all requests share. It keeps what is costly to derive and the same for everyone. */
export class PageCandidate implements Candidate {
  readonly ref: ItemRef;
  readonly score: number;
  readonly viewers: number;
  readonly likes: number;
  readonly comments: number;
  readonly entry: ScoredEntry;
  readonly reason: Reason | undefined;
  node: ItemNode | undefined = undefined;
  rendered: { item: Item; source: Source; json: Uint8Array } | undefined = undefined;
  /** In how many responses it was since they were last counted. A field is much quicker than a map. */
  timesShown = 0;
  fingerprint: Fingerprint | undefined = undefined;
  hash: string | undefined = undefined;

  constructor(entry: ScoredEntry, reason?: Reason) {
    const [ref, score, viewers, likes, comments] = entry;
    this.entry = entry;
    this.reason = reason;
    this.ref = ref;
    this.score = score;
    this.viewers = viewers;
    this.likes = likes;
    this.comments = comments;
  }

  get activity(): string | undefined {
    return this.entry[5];
  }
}

export interface Choice {
  item: Item;
  candidate: PageCandidate;
  source: Source;
}
