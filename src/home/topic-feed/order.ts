import type { Item } from "../../permissions/item-index.ts";
import type { ItemRef } from "../../platform/item-ref.ts";
import type { Edition } from "../signals.ts";
import type { Interests } from "./interests.ts";
import { FIRST_DEPTH } from "./newest-questions.ts";
import { LIST_LENGTH, type QuestionCandidate } from "./topic-lists.ts";

export type Reason = "followed" | "often-read" | "best" | "could-answer";

export interface QuestionChoice {
  item: Item;
  candidate: QuestionCandidate;
  reason: Reason;
}

export interface OrderSources {
  edition: Edition;
  /** The version of the person's followed topics. */
  follows: number;
  followsTopics: boolean;
  /** One for each followed topic, or else the organisation's. */
  lists: QuestionCandidate[][];
  interests: Interests;
  /** Unanswered, in the topics where they have earned reputation. */
  unanswered: QuestionCandidate[];
}

/** One person's merged order. It holds candidates only: who may see what is decided on every response. */
export class Order {
  readonly sources: OrderSources;
  /** When its scores were first worked out. */
  readonly since: number;
  readonly leading: QuestionCandidate[];
  readonly #scores: Float64Array;
  #rest: QuestionCandidate[] | undefined;

  /** Questions of the `earlier` order keep their scores, and so their order. New ones take their place among them. */
  constructor(sources: OrderSources, now: number, earlier?: Order) {
    this.sources = sources;
    this.since = earlier?.since ?? now;
    const kept = new Map(earlier?.leading.map(({ ref }, index) => [ref, earlier.#scores[index] as number]));
    const merged = this.#merge(0, FIRST_DEPTH, kept);
    this.leading = merged.map(({ candidate }) => candidate);
    this.#scores = Float64Array.from(merged, ({ score }) => score);
  }

  /** All that the lists hold beyond the leading questions. */
  get rest(): QuestionCandidate[] {
    if (!this.#rest) {
      const leading = new Set(this.leading.map(({ ref }) => ref));
      this.#rest = this.#merge(FIRST_DEPTH, LIST_LENGTH)
        .map(({ candidate }) => candidate)
        .filter(({ ref }) => !leading.has(ref));
    }
    return this.#rest;
  }

  reasonFor({ topic }: QuestionCandidate): Reason {
    if (topic === undefined) return "best";
    const { clicks } = this.sources.interests;
    return clicks.size > 0 && (clicks.get(topic) ?? 0) >= 0.5 ? "often-read" : "followed";
  }

  /** A question in several topics comes once, from the one that the person opens most. */
  #merge(from: number, to: number, kept?: Map<ItemRef, number>) {
    const { lists, interests } = this.sources;
    const best = new Map<ItemRef, { candidate: QuestionCandidate; score: number }>();
    for (const list of lists) {
      const boost = 1 + (interests.clicks.get(list[0]?.topic ?? "") ?? 0);
      for (const candidate of list.slice(from, to)) {
        const score = kept?.get(candidate.ref) ?? candidate.score * boost;
        if (score > (best.get(candidate.ref)?.score ?? -1)) best.set(candidate.ref, { candidate, score });
      }
    }
    return [...best.values()].sort(
      (a, b) => b.score - a.score || (a.candidate.ref < b.candidate.ref ? 1 : -1),
    );
  }
}
