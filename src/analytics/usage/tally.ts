import { randomInt } from "node:crypto";
import type { Choice, PageCandidate } from "../../home/candidate.ts";
import { HOUR, SECOND, startOfHour } from "../../platform/clock.ts";
import type { ItemRef } from "../../platform/item-ref.ts";
import type { RunningExperiment } from "../experiments/running.ts";

/** The warehouse's tables of usage, and the columns that each has after `org` and `at`. */
export const USAGE_COLUMNS = {
  home_impressions: ["person", "experiment", "trial", "batch", "impressions"],
  home_clicks: ["person", "experiment", "trial", "item"],
  empty_searches: ["person", "words"],
  home_entries: ["item", "batch", "shown"],
};
export type UsageTable = keyof typeof USAGE_COLUMNS;

export interface Batch {
  org: string;
  /** When it began, in milliseconds. */
  since: number;
  /** How many rows its tally reported as added. */
  size: number;
  rows: Record<UsageTable, [org: string, at: number, personOrItem: string, ...more: unknown[]][]>;
}

/**
 * One organisation's usage for a few seconds, within one hour and one experiment. A response costs one lookup
 * and some additions, and the warehouse gets a row for each person and item instead of one for each response.
 */
export class Tally {
  readonly experiment: RunningExperiment | undefined;
  readonly endsAt: number;
  readonly #org: string;
  readonly #since: number;
  readonly #impressions = new Map<string, { count: number }>();
  readonly #shown: PageCandidate[] = [];
  readonly #clicks: [person: string, item: ItemRef][] = [];
  readonly #searches: [person: string, words: string][] = [];

  constructor(org: string, now: number, experiment: RunningExperiment | undefined) {
    this.#org = org;
    this.#since = now;
    this.experiment = experiment;
    this.endsAt = startOfHour(now) + HOUR;
  }

  /** Each of these three returns how many rows it added. */
  addImpression(person: string, choices: Choice[]): number {
    let added = 0;
    const known = this.#impressions.get(person);
    if (known) known.count++;
    else {
      this.#impressions.set(person, { count: 1 });
      added++;
    }
    for (const { candidate } of choices) {
      if (candidate.timesShown++ > 0) continue;
      this.#shown.push(candidate);
      added++;
    }
    return added;
  }

  addClick(person: string, item: ItemRef): number {
    this.#clicks.push([person, item]);
    return 1;
  }

  addEmptySearch(person: string, words: string): number {
    this.#searches.push([person, words]);
    return 1;
  }

  /** Ends the tally, and leaves the candidates' counters at zero for the next. */
  seal(): Batch {
    const org = this.#org;
    const at = startOfHour(this.#since) / SECOND;
    const batch = randomInt(2 ** 48 - 1);
    const experiment = this.experiment?.id ?? "";
    const inTrial = (person: string) => this.experiment?.inTrial(person) ?? false;
    const shown = new Map<ItemRef, number>();
    for (const candidate of this.#shown) {
      shown.set(candidate.ref, (shown.get(candidate.ref) ?? 0) + candidate.timesShown);
      candidate.timesShown = 0;
    }
    return {
      org,
      since: this.#since,
      size: this.#impressions.size + this.#shown.length + this.#clicks.length + this.#searches.length,
      rows: {
        home_impressions: [...this.#impressions].map(([person, { count }]) => [
          org,
          at,
          person,
          experiment,
          inTrial(person),
          batch,
          count,
        ]),
        home_clicks: this.#clicks.map(([person, item]) => [
          org,
          at,
          person,
          experiment,
          inTrial(person),
          item,
        ]),
        empty_searches: this.#searches.map(([person, words]) => [org, at, person, words]),
        home_entries: [...shown].map(([item, count]) => [org, at, item, batch, count]),
      },
    };
  }
}
