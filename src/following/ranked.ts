import { type LearningServices, learnFromOpened, sharesOf } from "../home/opened-lately.ts";
import { type Signals, unlessLate } from "../home/signals.ts";
import type { AsPerson } from "../permissions/permissions.ts";
import { DAY } from "../platform/clock.ts";
import type { Patience } from "../platform/deadline.ts";
import type { Story } from "./entries.ts";

/** Reorders the stories once they are told, or leaves them latest first if the signals cannot be had in time. */
export type RankStories = (
  caller: AsPerson,
  telling: Promise<Story[]>,
  patience: Patience,
) => Promise<Story[]>;

/** A story this old counts half, and one twice as old a third. */
const RECENT_FOR = DAY / 2;

/** The ranked order is of this many of the latest stories. Older ones follow them, latest first. */
export const RANKED = 200;

export function createRanking(services: LearningServices & { signals: Signals }): RankStories {
  /** How much of each author's work a person opened, as a share of their most read author's. */
  const affinitiesOf = learnFromOpened(services, "", async (_org, _people, opening) =>
    (await opening).map((items) => sharesOf(items.map(({ author }) => author))),
  );

  return async (caller, telling, patience) => {
    const signalling = services.signals
      .editionOf(caller, patience)
      .then((edition) => Promise.all([edition, edition.engagement(), affinitiesOf(caller, edition)]));
    // Nobody awaits it if there is nothing to reorder.
    signalling.catch(() => {});
    const stories = await telling;
    const known = stories.length > 1 && (await unlessLate(signalling, patience));
    if (!known) return stories;
    const [edition, engagement, affinities] = known;
    const self = caller.viewer.person.id;
    return stories
      .slice(0, RANKED)
      .map((story) => {
        const { at, author, ref } = story.entry;
        const recency = 1 / (1 + Math.max(edition.at - at, 0) / RECENT_FOR);
        const affinity = author === self ? 2 : 1 + (affinities.get(author) ?? 0);
        return { story, score: recency * affinity * (1 + Math.log1p(engagement.get(ref) ?? 0) / 2) };
      })
      .sort((a, b) => b.score - a.score)
      .map(({ story }) => story)
      .concat(stories.slice(RANKED));
  };
}
