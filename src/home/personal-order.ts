import type { Taste } from "../aggregate/tastes/format.ts";
import type { Item } from "../permissions/item-index.ts";
import { alikeness, personPairs } from "./alikeness.ts";
import type { Choice } from "./candidate.ts";
import type { Contender, Contest } from "./contenders.ts";

/** How many of the pages that a person may be shown are put in their order. It bounds the cost of a request. */
const POOL_SIZE = 30;
/** Fewer readers than this are never given as the reason, which would hint at who they are. */
const LEAST_ALIKE_READERS = 3;
const LEAST_ALIKE = 0.2;

/** A taste as requests use it. */
export interface ReadyTaste extends Omit<Taste, "direction"> {
  pairs: Int32Array;
}

export function readyTaste({ edition, lastReadAt, favourites, direction }: Taste): ReadyTaste {
  return { edition, lastReadAt, favourites, pairs: personPairs(direction) };
}

// Shared by all requests, which is safe because sorting never waits.
const scores = new Float64Array(POOL_SIZE);
const places = new Uint8Array(POOL_SIZE);

/** An insertion sort: the pool is small and partly in order, and a comparator's calls would cost more than the scores. */
function insert(index: number, score: number): void {
  let place = index;
  for (; place > 0 && (scores[place - 1] as number) < score; place--) {
    scores[place] = scores[place - 1] as number;
    places[place] = places[place - 1] as number;
  }
  scores[place] = score;
  places[place] = index;
}

/** The best contenders that one request may show. Its order is the same whatever the limit and the cursor. */
export class Pool {
  readonly #contest: Contest;
  readonly #taste: ReadyTaste;
  readonly #choices: Choice[] = [];
  #lastVisitAt: number;

  constructor(contest: Contest, taste: ReadyTaste) {
    this.#contest = contest;
    this.#taste = taste;
    this.#lastVisitAt = taste.lastReadAt;
  }

  get contenders(): readonly Contender[] {
    return this.#contest.contenders;
  }

  /** A taste is hours old, but whoever has read a page has been here since it was written. */
  noteRead({ createdAt }: Contender): void {
    if (createdAt > this.#lastVisitAt) this.#lastVisitAt = createdAt;
  }

  add(item: Item, candidate: Contender): void {
    this.#choices.push({ item, candidate, source: candidate.isNew ? "new" : "trending" });
  }

  get hasRoom(): boolean {
    return this.#choices.length < POOL_SIZE;
  }

  /** Calls `take` once for each choice, best first, until it returns false. */
  takeInOrder(take: (choice: Choice) => boolean): void {
    const choices = this.#choices;
    for (let index = 0; index < choices.length; index++) insert(index, this.#weigh(choices[index] as Choice));
    for (let place = 0; place < choices.length; place++)
      if (!take(choices[places[place] as number] as Choice)) return;
  }

  /** Returns the logarithm of the choice's score, and gives it the reason that says most about that. */
  #weigh(choice: Choice): number {
    const contender = choice.candidate as Contender;
    const { edition, logBoosts } = this.#contest;
    const taste = this.#taste;
    const alike = taste.edition === edition ? alikeness(taste.pairs, contender.pairs) : 0;
    let forAuthor = 0;
    let forSpace = 0;
    for (const tag of taste.favourites) {
      if (tag === contender.author) forAuthor = logBoosts.author;
      if (tag === contender.space) forSpace = logBoosts.space;
    }
    const forUnseen = contender.createdAt > this.#lastVisitAt ? logBoosts.sinceLastVisit : 0;

    if (alike >= LEAST_ALIKE && logBoosts.alike > 0 && contender.viewers >= LEAST_ALIKE_READERS)
      choice.candidate = contender.because("alike");
    else if (forAuthor > 0) choice.candidate = contender.because("author");
    else if (forSpace > 0) choice.candidate = contender.because("space");
    else if (forUnseen > 0) choice.candidate = contender.because("since-last-visit");
    return contender.logScore + alike * logBoosts.alike + forAuthor + forSpace + forUnseen;
  }
}
