import type { Signals } from "../aggregate/scores.ts";
import { DIMENSIONS, type Taste, UNIT } from "../aggregate/tastes/format.ts";
import type { Settings } from "../catalog/settings-schema.ts";
import type { Item } from "../permissions/item-index.ts";
import type { AsPerson } from "../permissions/permissions.ts";
import { forEachVisible } from "../permissions/visible.ts";
import { DAY, HOUR } from "../platform/clock.ts";
import { ensure } from "../platform/collections.ts";
import { type Choice, PageCandidate, type Reason } from "./candidate.ts";

export type Formula = Settings["ranking"];

/** How many of the pages that a person may be shown are put in their order. It bounds the cost of a request. */
const POOL_SIZE = 40;
/** A page of a week and one of two years are equally old, so that a wiki's lasting pages can rise. */
const OLDEST = 7 * DAY;
/** Fewer readers than this are never given as the reason, which would hint at who they are. */
const LEAST_ALIKE_READERS = 3;
const LEAST_ALIKE = 0.2;

/** A candidate with the part of its score that is the same for everyone. Scores are logarithms here. */
export class Contender extends PageCandidate {
  readonly base: number;
  readonly createdAt: number;
  readonly author: number;
  readonly space: number;
  readonly edition: number;
  readonly direction: Int8Array;
  readonly isNew: boolean;
  readonly #explained = new Map<Reason, PageCandidate>();

  constructor({ entry, score }: PageCandidate, formula: Formula, now: number) {
    super(entry);
    const { momentum, createdAt, author, space, edition, direction, isNew } = entry[5] as Signals;
    const { momentumShare, agePenalty } = formula;
    const hoursOld = Math.min(Math.max(now - createdAt, 0), OLDEST) / HOUR;
    this.base = Math.log(
      (score ** (1 - momentumShare) * momentum ** momentumShare) / (hoursOld + 1) ** agePenalty,
    );
    this.createdAt = createdAt;
    this.author = author;
    this.space = space;
    this.edition = edition;
    this.direction = new Int8Array(Buffer.from(direction, "base64"));
    this.isNew = isNew;
  }

  /** One candidate for each reason, so that whatever is rendered from it can be kept with it. */
  because(reason: Reason): PageCandidate {
    return ensure(this.#explained, reason, () => new PageCandidate(this.entry, reason));
  }
}

const prepared = new WeakMap<readonly PageCandidate[], Map<string, Contender[]>>();

/** Best first, for a person of no particular taste. Made once for each ranking and formula. */
export function contendersOf(
  list: readonly PageCandidate[],
  formula: Formula,
  rankedAt: number,
): Contender[] {
  const byFormula = ensure(prepared, list, () => new Map());
  return ensure(byFormula, `${formula.momentumShare} ${formula.agePenalty}`, () =>
    list.map((candidate) => new Contender(candidate, formula, rankedAt)).sort((a, b) => b.base - a.base),
  );
}

/** From -1 to 1. */
function alikeness(a: Int8Array, b: Int8Array): number {
  let sum = 0;
  for (let i = 0; i < DIMENSIONS; i++) sum = (sum + (a[i] as number) * (b[i] as number)) | 0;
  return sum / (UNIT * UNIT);
}

// Shared by all requests, which is safe because nothing here waits.
const scores = new Float64Array(POOL_SIZE);

/** Sorts a pool of contenders in place, and gives each entry the reason that says most about its place. */
function putInPersonalOrder(pool: Choice[], taste: Taste, lastVisitAt: number, formula: Formula): void {
  const { edition, direction, favourites } = taste;
  const alikeBoost = Math.log(formula.alikeBoost);
  const authorBoost = Math.log(formula.authorBoost);
  const spaceBoost = Math.log(formula.spaceBoost);
  const unseenBoost = Math.log(formula.sinceLastVisitBoost);

  for (let index = 0; index < pool.length; index++) {
    const entry = pool[index] as Choice;
    const candidate = entry.candidate as Contender;
    const alike = candidate.edition === edition ? alikeness(direction, candidate.direction) : 0;
    const forAuthor = favourites.includes(candidate.author) ? authorBoost : 0;
    const forSpace = favourites.includes(candidate.space) ? spaceBoost : 0;
    const forUnseen = candidate.createdAt > lastVisitAt ? unseenBoost : 0;
    const score = candidate.base + alike * alikeBoost + forAuthor + forSpace + forUnseen;

    if (alike >= LEAST_ALIKE && alikeBoost > 0 && candidate.viewers >= LEAST_ALIKE_READERS)
      entry.candidate = candidate.because("alike");
    else if (forAuthor > 0) entry.candidate = candidate.because("author");
    else if (forSpace > 0) entry.candidate = candidate.because("space");
    else if (forUnseen > 0) entry.candidate = candidate.because("since-last-visit");

    // An insertion sort: the pool is small and partly in order, and a comparator's calls would cost more than the scores.
    let place = index;
    for (; place > 0 && (scores[place - 1] as number) < score; place--) {
      scores[place] = scores[place - 1] as number;
      pool[place] = pool[place - 1] as Choice;
    }
    scores[place] = score;
    pool[place] = entry;
  }
}

interface Reader {
  caller: AsPerson;
  taste: Taste;
  hasRead(candidate: PageCandidate): boolean;
  isWanted(item: Item): boolean;
}

/** The best contenders that the person may be shown, in their own order. It is the same whatever the limit and cursor. */
export async function personalChoices(
  contenders: Contender[],
  { caller, taste, hasRead, isWanted }: Reader,
  formula: Formula,
): Promise<Choice[]> {
  const pool: Choice[] = [];
  let lastVisitAt = taste.lastReadAt;
  await forEachVisible(caller, contenders, (item, candidate) => {
    // A taste is hours old, but whoever has read a page has been here since it was written.
    if (hasRead(candidate)) lastVisitAt = Math.max(lastVisitAt, candidate.createdAt);
    else if (isWanted(item)) pool.push({ item, candidate, source: candidate.isNew ? "new" : "trending" });
    return pool.length < POOL_SIZE;
  });
  putInPersonalOrder(pool, taste, lastVisitAt, formula);
  return pool;
}
