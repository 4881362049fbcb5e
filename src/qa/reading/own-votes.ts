import { LRUCache } from "lru-cache";
import { ensure } from "../../platform/collections.ts";
import type { Lookups, Stamps, VoteRow } from "../lookups.ts";
import type { Direction } from "../tables.ts";
import type { Reading } from "./thread.ts";

/** One person's votes within one question. */
export interface OwnVotes {
  /** Flat, so that a view touches little memory: the post's number, and the four figures of its `VoteRow`. */
  rows: number[];
  /** The question's stamp when they were read. */
  stamp: number;
  voterStamp: number;
  areCounted: boolean;
}

const ROW_LENGTH = 5;

/** The votes of one question's readers. */
export class Voters {
  readonly #byPerson = new Map<string, OwnVotes>();
  /** In numbers held. */
  size = 1;

  /** Nothing if they may have changed. A merge brings votes with it, and a recount counts those that were waiting. */
  known(person: string, { stamp, contentStamp }: Stamps, voterStamp: number): OwnVotes | undefined {
    const votes = this.#byPerson.get(person);
    const isCurrent =
      votes?.voterStamp === voterStamp && votes.stamp >= (votes.areCounted ? contentStamp : stamp);
    return isCurrent ? votes : undefined;
  }

  keep(person: string, votes: OwnVotes): void {
    const before = this.#byPerson.get(person);
    this.size += votes.rows.length - (before ? before.rows.length : -PERSON_OVERHEAD);
    this.#byPerson.set(person, votes);
  }
}

const PERSON_OVERHEAD = 20;
const MAX_HELD_NUMBERS = 3_000_000;

export function createOwnVotes({ votesOf }: Lookups) {
  const held = new LRUCache<string, { voters: Voters }>({
    maxSize: MAX_HELD_NUMBERS,
    sizeCalculation: ({ voters }) => voters.size,
  });
  const votersOf = (key: string): Voters => ensure(held, key, () => ({ voters: new Voters() })).voters;

  return {
    votersOf: (org: string, question: string): Voters => votersOf(org + question),
    async load(org: string, question: string, person: string, voterStamp: number): Promise<OwnVotes> {
      const found = await votesOf(org, question, person);
      const rows: VoteRow[] = found?.votes ?? [];
      const areCounted = rows.every(([, dir, counted]) => dir === counted);
      const votes = { rows: rows.flat(), stamp: found?.stamp ?? 0, voterStamp, areCounted };
      const voters = votersOf(org + question);
      voters.keep(person, votes);
      // A new wrapper makes the cache weigh it again.
      held.set(org + question, { voters });
      return votes;
    },
  };
}

/** `numbers` are those of the page's posts, and `pageStamp` is the stamp of its totals. */
export function votesOnPage(numbers: number[], pageStamp: number, { rows, stamp }: OwnVotes): Reading["own"] {
  const own: Reading["own"] = [];
  for (let at = 0; at < rows.length; at += ROW_LENGTH) {
    const position = numbers.indexOf(rows[at] as number);
    if (position < 0) continue;
    const dir = rows[at + 1] as Direction;
    const isInTotals = dir === rows[at + 2] && pageStamp >= stamp;
    own.push({
      position,
      dir,
      totals: isInTotals ? undefined : totalsWith(rows.slice(at, at + ROW_LENGTH) as VoteRow),
    });
  }
  return own;
}

/** The post's totals as they are once this vote is counted. */
function totalsWith([, dir, counted, up, down]: VoteRow): { up: number; down: number } {
  const change = (side: Direction): number => Number(dir === side) - Number(counted === side);
  return { up: up + change(1), down: down + change(-1) };
}
