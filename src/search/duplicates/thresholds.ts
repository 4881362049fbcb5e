export interface Decision {
  similarity: number;
  merged: boolean;
}

export interface SuggestedThresholds {
  decisions: number;
  sameFrom: number | null;
  reviewFrom: number | null;
}

export const MIN_DECISIONS = 20;
/** Of the pairs from `sameFrom` on, this share was merged, and there were at least this many. */
export const SAME = { precision: 0.9, pairs: 10 };
/** `reviewFrom` keeps this share of the merged pairs. */
export const REVIEW_RECALL = 0.95;

export function suggestThresholds(decisions: Decision[]): SuggestedThresholds {
  const suggested: SuggestedThresholds = { decisions: decisions.length, sameFrom: null, reviewFrom: null };
  if (decisions.length < MIN_DECISIONS) return suggested;
  const allMerged = decisions.filter(({ merged }) => merged).length;
  let before = 0;
  for (let percent = 100; percent > 0; percent--) {
    const threshold = percent / 100;
    const above = decisions.filter(({ similarity }) => similarity >= threshold);
    const merged = above.filter((decision) => decision.merged).length;
    // Only a step that takes in another merged pair is evidence for going lower.
    if (merged > before && above.length >= SAME.pairs && merged >= SAME.precision * above.length)
      suggested.sameFrom = threshold;
    if (merged > 0 && merged >= REVIEW_RECALL * allMerged) suggested.reviewFrom ??= threshold;
    before = merged;
  }
  if (suggested.sameFrom && suggested.reviewFrom)
    suggested.reviewFrom = Math.min(suggested.reviewFrom, suggested.sameFrom);
  return suggested;
}
