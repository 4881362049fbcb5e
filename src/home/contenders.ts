import type { Signals } from "../aggregate/scores.ts";
import type { Settings } from "../catalog/settings-schema.ts";
import { DAY, HOUR } from "../platform/clock.ts";
import { ensure } from "../platform/collections.ts";
import { pagePairs } from "./alikeness.ts";
import { PageCandidate, type Reason } from "./candidate.ts";

export type Formula = Settings["ranking"];

/** A page of a week and one of two years are equally old, so that a wiki's lasting pages can rise. */
const OLDEST = 7 * DAY;

/** A candidate for the personal order, with the part of its score that is the same for everyone. */
export class Contender extends PageCandidate {
  readonly logScore: number;
  readonly createdAt: number;
  readonly author: number;
  readonly space: number;
  readonly pairs: Int32Array;
  readonly isNew: boolean;
  readonly #explained = new Map<Reason, PageCandidate>();

  constructor({ entry, score }: PageCandidate, { momentumShare, agePenalty }: Formula, now: number) {
    super(entry);
    const { momentum, createdAt, author, space, direction, isNew } = entry[6] as Signals;
    const hoursOld = Math.min(Math.max(now - createdAt, 0), OLDEST) / HOUR;
    const activity = score ** (1 - momentumShare) * momentum ** momentumShare;
    this.logScore = Math.log(activity / (hoursOld + 1) ** agePenalty);
    this.createdAt = createdAt;
    this.author = author;
    this.space = space;
    this.pairs = pagePairs(new Int8Array(Buffer.from(direction, "base64")));
    this.isNew = isNew;
  }

  /** One candidate for each reason, so that whatever is rendered from it can be kept with it. */
  because(reason: Reason): PageCandidate {
    return (
      this.#explained.get(reason) ??
      ensure(this.#explained, reason, () => new PageCandidate(this.entry, reason))
    );
  }
}

/** All that requests share for one ranking and one formula. */
export interface Contest {
  /** Best first, for a person of no particular taste. */
  contenders: Contender[];
  /** Of the tastes that their directions were made from. */
  edition: number;
  logBoosts: { alike: number; author: number; space: number; sinceLastVisit: number };
}

const contests = new WeakMap<readonly PageCandidate[], Map<string, Contest>>();

/** Settings are read anew after any change of access, so equal formulas share a contest and what is rendered from it. */
export function contestOf(list: readonly PageCandidate[], formula: Formula, rankedAt: number): Contest {
  const byFormula = ensure(contests, list, () => new Map());
  return ensure(byFormula, JSON.stringify(formula), () => ({
    contenders: list
      .map((candidate) => new Contender(candidate, formula, rankedAt))
      .sort((a, b) => b.logScore - a.logScore),
    edition: list[0]?.entry[6]?.edition ?? 0,
    logBoosts: {
      alike: Math.log(formula.alikeBoost),
      author: Math.log(formula.authorBoost),
      space: Math.log(formula.spaceBoost),
      sinceLastVisit: Math.log(formula.sinceLastVisitBoost),
    },
  }));
}
