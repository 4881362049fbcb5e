import type { Item } from "../../permissions/item-index.ts";
import type { ItemNode } from "../../permissions/item-node.ts";
import type { AsPerson } from "../../permissions/permissions.ts";
import type { Candidate } from "../../permissions/visible.ts";
import type { ReadKey } from "../../platform/cache/batched-reader.ts";
import type { Cache } from "../../platform/cache/cache.ts";
import { DAY, MINUTE } from "../../platform/clock.ts";
import { coalesceByKey, OVERLAPPING } from "../../platform/coalesce.ts";
import type { Db } from "../../platform/database/database.ts";
import { type ItemRef, itemRef } from "../../platform/item-ref.ts";
import { confidence } from "../../qa/wilson.ts";
import type { Fingerprint } from "../bloom.ts";
import { type Edition, unlessLate } from "../signals.ts";
import { type OpenQuestion, readNewestAcross, readNewestOfEach } from "./newest-questions.ts";

export const LIST_LENGTH = 500;

/** What a question without a voted answer is worth, on the scale of the Wilson score. */
const BASE_QUALITY = 0.25;
/** A question that has been quiet this long counts half, and after twice as long a third. */
const FRESH_FOR = 3 * DAY;

type ListEntry = [ref: ItemRef, score: number, answers: number, confidence: number, activeAt: number];

/** An entry of a list that all requests share. */
export class QuestionCandidate implements Candidate {
  readonly ref: ItemRef;
  readonly score: number;
  readonly answers: number;
  /** The Wilson score of its best answer. */
  readonly confidence: number;
  readonly activeAt: number;
  /** The topic whose list it is in. Absent in the organisation's list. */
  readonly topic: string | undefined;
  node: ItemNode | undefined = undefined;
  rendered: { item: Item; json: Partial<Record<string, Uint8Array>> } | undefined = undefined;
  fingerprint: Fingerprint | undefined = undefined;
  hash: string | undefined = undefined;

  constructor(entry: ListEntry, topic: string | undefined) {
    [this.ref, this.score, this.answers, this.confidence, this.activeAt] = entry;
    this.topic = topic;
  }
}

function rank(rows: OpenQuestion[], engagement: Map<ItemRef, number> | undefined, now: number): ListEntry[] {
  return rows
    .map(([id, answers, activeAt, votes]): ListEntry => {
      const ref = itemRef("question", id);
      const best = Math.max(0, ...(votes ?? []).map(([up, down]) => confidence(up, down)));
      const freshness = 1 / (1 + Math.max(now - activeAt, 0) / FRESH_FOR);
      const interest = 1 + Math.log1p(engagement?.get(ref) ?? 0) / 4;
      return [ref, (BASE_QUALITY + best) * freshness * interest, answers, best, activeAt];
    })
    .sort((a, b) => b[1] - a[1] || (a[0] < b[0] ? 1 : -1))
    .slice(0, LIST_LENGTH);
}

/** For one person, who follows too many topics to have a list made for each: a list for each topic from one query. */
export async function listsAcross(
  db: Db,
  caller: AsPerson,
  edition: Edition,
  topics: string[],
): Promise<QuestionCandidate[][]> {
  const [rows, engagement] = await Promise.all([
    readNewestAcross(db, caller, topics),
    unlessLate(edition.engagement()),
  ]);
  const topicsOf = new Map(rows.map(([id, , , , topics]) => [itemRef("question", id), topics]));
  const lists = new Map<string, QuestionCandidate[]>();
  for (const entry of rank(rows, engagement, edition.at))
    for (const topic of topicsOf.get(entry[0]) ?? [])
      lists.getOrInsert(topic, []).push(new QuestionCandidate(entry, topic));
  return [...lists.values()];
}

/** A topic's best recent questions, best first. Without a topic, the organisation's. */
export type TopicLists = (org: string, edition: Edition, topic?: string) => Promise<QuestionCandidate[]>;

interface Held {
  lists: Map<string | undefined, Promise<QuestionCandidate[]>>;
  readNewest(topic: string): Promise<OpenQuestion[]>;
}

/** A list is made by the first process that needs it in an edition, so a topic that nobody reads costs nothing. */
export function createTopicLists(services: { db: Db; cache: Cache; readKey: ReadKey }): TopicLists {
  const { db, cache, readKey } = services;
  const heldByEdition = new WeakMap<Edition, Held>();

  async function load(org: string, edition: Edition, { readNewest }: Held, topic = ""): Promise<ListEntry[]> {
    const key = `topic-feed:${org}:${edition.refresh}:${edition.at}:${topic}`;
    // Without the cache or the warehouse, the database alone still makes a good list.
    const stored = await readKey(key).catch(() => null);
    if (stored) return JSON.parse(stored.toString());
    const [rows, engagement] = await Promise.all([readNewest(topic), unlessLate(edition.engagement())]);
    const entries = rank(rows, engagement, edition.at);
    cache.replace({ key, value: Buffer.from(JSON.stringify(entries)) }, 2 * MINUTE).catch(() => {});
    return entries;
  }

  return (org, edition, topic) => {
    const held = heldByEdition.getOrInsertComputed(edition, () => ({
      lists: new Map(),
      readNewest: coalesceByKey((topics) => readNewestOfEach(db, org, topics), OVERLAPPING),
    }));
    return held.lists.getOrInsertComputed(topic, () => {
      const list = load(org, edition, held, topic);
      list.catch(() => held.lists.delete(topic));
      return list.then((entries) => entries.map((entry) => new QuestionCandidate(entry, topic)));
    });
  };
}
