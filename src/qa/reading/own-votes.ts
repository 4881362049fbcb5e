import { LRUCache } from "lru-cache";
import type { Lookups, Stamps, VoteRow } from "../lookups.ts";
import type { Direction } from "../tables.ts";

/** A person's vote, with the post's totals as they are once it is counted. */
export interface OwnVote {
  dir: Direction;
  up: number;
  down: number;
  isCounted: boolean;
}

/** One person's votes within one question. */
export interface OwnVotes {
  byPost: Map<string, OwnVote>;
  /** The question's stamp when they were read. */
  stamp: number;
  voterStamp: number;
  areCounted: boolean;
}

export type ReadOwnVotes = (
  key: [org: string, question: string, person: string],
  stamps: Stamps,
  voterStamp: number,
) => OwnVotes | Promise<OwnVotes>;

const MAX_HELD_VOTES = 300_000;

function toOwnVote([post, dir, counted, up, down]: VoteRow): [string, OwnVote] {
  const change = (side: Direction): number => Number(dir === side) - Number(counted === side);
  return [post, { dir, up: up + change(1), down: down + change(-1), isCounted: dir === counted }];
}

export function createOwnVotes({ votesOf }: Lookups): ReadOwnVotes {
  const held = new LRUCache<string, OwnVotes>({
    maxSize: MAX_HELD_VOTES,
    sizeCalculation: ({ byPost }) => byPost.size + 3,
  });

  return (key, { stamp, contentStamp }, voterStamp) => {
    const name = key.join("\0");
    const known = held.get(name);
    // A merge brings votes with it, and a recount may have counted those that were waiting.
    if (known?.voterStamp === voterStamp && known.stamp >= (known.areCounted ? contentStamp : stamp)) {
      return known;
    }
    return votesOf(...key).then((row) => {
      const byPost = new Map(row?.votes?.map(toOwnVote));
      const areCounted = [...byPost.values()].every(({ isCounted }) => isCounted);
      const votes = { byPost, stamp: row?.stamp ?? 0, voterStamp, areCounted };
      held.set(name, votes);
      return votes;
    });
  };
}
