import type { Item } from "../../permissions/item-index.ts";
import type { AsPerson } from "../../permissions/permissions.ts";
import { forEachVisible } from "../../permissions/visible.ts";
import type { ReadKey } from "../../platform/cache/batched-reader.ts";
import type { Cache } from "../../platform/cache/cache.ts";
import { tally } from "../../platform/collections.ts";
import { Patience } from "../../platform/deadline.ts";
import type { Paging } from "../../platform/keyset.ts";
import type { Log } from "../../platform/log.ts";
import { wasRead } from "../bloom.ts";
import { cursorAfter, cursorHash, shownBefore } from "../cursor.ts";
import type { Marks } from "../marks.ts";
import type { LearningServices } from "../opened-lately.ts";
import type { ReadHistory } from "../read-history.ts";
import type { Signals } from "../signals.ts";
import type { Order, QuestionChoice } from "./order.ts";
import { createOrders } from "./orders.ts";
import { createTopicLists, type QuestionCandidate } from "./topic-lists.ts";

export interface TopicFeedPage {
  choices: QuestionChoice[];
  next: string | null;
  /** This and the suggestions come with the first page only. */
  couldAnswer: QuestionChoice[];
  /** For a person who follows no topic. */
  suggestedTopics: string[];
  degraded: string[];
}

export type TopicFeed = (caller: AsPerson, paging: Paging) => Promise<TopicFeedPage>;

interface Services extends LearningServices {
  cache: Cache;
  readKey: ReadKey;
  readHistory: ReadHistory;
  marks: Marks;
  signals: Signals;
  log: Log;
  deadlineMs: number;
}

const COULD_ANSWER = 3;
const SUGGESTED_TOPICS = 8;
/** Suggestions are the commonest topics of this many of the best questions that the person may see. */
const SUGGESTING_QUESTIONS = 30;

async function suggestTopics(caller: AsPerson, { sources: { lists } }: Order): Promise<string[]> {
  const ofEach: string[][] = [];
  await forEachVisible(
    caller,
    lists[0] ?? [],
    ({ topics }) => topics.length === 0 || ofEach.push(topics) < SUGGESTING_QUESTIONS,
  );
  return tally(ofEach.flat())
    .slice(0, SUGGESTED_TOPICS)
    .map(([topic]) => topic);
}

export function createTopicFeed(services: Services): TopicFeed {
  const { readHistory, marks, signals, deadlineMs } = services;
  const orderOf = createOrders({ ...services, topicLists: createTopicLists(services) });

  return async (caller, { limit, cursor }) => {
    const shown = shownBefore(cursor);
    const personId = caller.viewer.person.id;
    const { excludedSpaces } = caller.resident.access;
    const patience = new Patience(deadlineMs);
    const ordering = Promise.all([signals.editionOf(caller, patience), marks.of(caller)]).then(
      ([edition, { followedTopic }]) => orderOf(caller, followedTopic, edition, patience),
    );
    const [order, readFilter] = await Promise.all([
      ordering,
      readHistory.filterOf(caller.org, personId, patience),
    ]);

    // A list may be older than a change of topics, so the item itself decides.
    const isWanted = (item: Item, candidate: QuestionCandidate): boolean =>
      !wasRead(readFilter, candidate) &&
      item.author.id !== personId &&
      (candidate.topic === undefined || item.topics.includes(candidate.topic)) &&
      (excludedSpaces.size === 0 || !excludedSpaces.has(item.space.id));

    // One more than the limit tells whether there is a next page.
    const choices: QuestionChoice[] = [];
    const choose = (item: Item, candidate: QuestionCandidate): boolean =>
      !isWanted(item, candidate) ||
      (shown.size > 0 && shown.has(cursorHash(candidate))) ||
      choices.push({ item, candidate, reason: order.reasonFor(candidate) }) <= limit;
    await forEachVisible(caller, order.leading, choose);
    if (choices.length <= limit) await forEachVisible(caller, order.rest, choose);
    const hasMore = choices.splice(limit).length > 0;

    const couldAnswer: QuestionChoice[] = [];
    if (!cursor && order.sources.unanswered.length > 0) {
      await forEachVisible(
        caller,
        order.sources.unanswered,
        (item, candidate) =>
          !isWanted(item, candidate) ||
          couldAnswer.some((choice) => choice.item === item) ||
          couldAnswer.push({ item, candidate, reason: "could-answer" }) < COULD_ANSWER,
      );
    }
    return {
      choices,
      next: hasMore ? cursorAfter(cursor, choices) : null,
      couldAnswer,
      suggestedTopics: cursor || order.sources.followsTopics ? [] : await suggestTopics(caller, order),
      degraded: patience.degraded,
    };
  };
}
