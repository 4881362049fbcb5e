import { type RawBuilder, sql } from "kysely";
import type { Item } from "../../permissions/item-index.ts";
import type { ItemNode } from "../../permissions/item-node.ts";
import type { AsPerson } from "../../permissions/permissions.ts";
import type { Candidate } from "../../permissions/visible.ts";
import type { ReadKey } from "../../platform/cache/batched-reader.ts";
import type { Cache } from "../../platform/cache/cache.ts";
import { DAY, MINUTE } from "../../platform/clock.ts";
import { anyOf, type Db } from "../../platform/database/database.ts";
import { type ItemRef, itemRef } from "../../platform/item-ref.ts";
import { confidence } from "../../qa/wilson.ts";
import { type Fingerprint, fingerprintOf } from "../bloom.ts";
import { shortHash } from "../cursor.ts";
import { type Edition, unlessLate } from "../signals.ts";

export const LIST_LENGTH = 500;
/** How many of each topic's questions are merged, unless the filters leave too few. */
export const FIRST_DEPTH = 50;
/** A list is the best of this many of the topic's newest questions. */
const RECENT = 1000;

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
  #fingerprint: Fingerprint | undefined;
  #hash: string | undefined;

  constructor(entry: ListEntry, topic: string | undefined) {
    [this.ref, this.score, this.answers, this.confidence, this.activeAt] = entry;
    this.topic = topic;
  }

  get fingerprint(): Fingerprint {
    this.#fingerprint ??= fingerprintOf(this.ref);
    return this.#fingerprint;
  }

  get hash(): string {
    this.#hash ??= shortHash(this.ref);
    return this.#hash;
  }
}

interface QuestionRow {
  id: string;
  /** Of the topics that were asked for together. */
  topics: string[] | null;
  answer_count: number;
  active_at: Date;
  /** Up-votes and down-votes of each answer that has an up-vote. */
  votes: [number, number][] | null;
}

function newestIn(org: string, topic: string | undefined): RawBuilder<unknown> {
  return topic === undefined
    ? sql`select substr(ref, 10) as id, null as topics from items
          where org = ${org} and kind = 'question' and status = 'current' and not deleted
          order by created_at desc, ref desc limit ${RECENT}`
    : sql`select question as id, null as topics from question_topics where org = ${org} and topic = ${topic}
          order by created_at desc, question desc limit ${RECENT}`;
}

function newestAcross({ org, viewer }: AsPerson, topics: string[]): RawBuilder<unknown> {
  return sql`
    select question as id, json_agg(wanted) as topics from (
      select wanted, tagged.* from unnest(${topics}::text[]) as wanted, lateral (
        select question, created_at from question_topics
        where org = ${org} and topic = wanted and (space = ${anyOf(viewer.spacesAs("reader"))}) is true
        order by created_at desc, question desc limit ${FIRST_DEPTH}
      ) as tagged order by created_at desc, question desc limit ${RECENT}
    ) as newest group by question`;
}

async function readQuestions(db: Db, org: string, newest: RawBuilder<unknown>): Promise<QuestionRow[]> {
  const { rows } = await sql<QuestionRow>`
    select question.*, topics, (
      select json_agg(json_build_array(up, down)) from qa_posts
      where org = ${org} and qa_posts.question = newest.id and number > 0 and up > 0 and not deleted
    ) as votes
    from (${newest}) as newest, lateral (
      select id, answer_count, active_at from questions
      where org = ${org} and id = newest.id and closed_at is null limit 1
    ) as question`.execute(db);
  return rows;
}

function rank(rows: QuestionRow[], engagement: Map<ItemRef, number> | undefined, now: number): ListEntry[] {
  return rows
    .map(({ id, answer_count, active_at, votes }): ListEntry => {
      const ref = itemRef("question", id);
      const best = Math.max(0, ...(votes ?? []).map(([up, down]) => confidence(up, down)));
      const freshness = 1 / (1 + Math.max(now - active_at.getTime(), 0) / FRESH_FOR);
      const interest = 1 + Math.log1p(engagement?.get(ref) ?? 0) / 4;
      return [ref, (BASE_QUALITY + best) * freshness * interest, answer_count, best, active_at.getTime()];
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
    readQuestions(db, caller.org, newestAcross(caller, topics)),
    unlessLate(edition.engagement()),
  ]);
  const topicsOf = new Map(rows.map(({ id, topics }) => [itemRef("question", id), topics]));
  const lists = new Map<string, QuestionCandidate[]>();
  for (const entry of rank(rows, engagement, edition.at))
    for (const topic of topicsOf.get(entry[0]) ?? [])
      lists.getOrInsert(topic, []).push(new QuestionCandidate(entry, topic));
  return [...lists.values()];
}

/** A topic's best recent questions, best first. Without a topic, the organisation's. */
export type TopicLists = (org: string, edition: Edition, topic?: string) => Promise<QuestionCandidate[]>;

/** A list is made by the first process that needs it in an edition, so a topic that nobody reads costs nothing. */
export function createTopicLists(services: { db: Db; cache: Cache; readKey: ReadKey }): TopicLists {
  const { db, cache, readKey } = services;
  const heldByEdition = new WeakMap<Edition, Map<string | undefined, Promise<QuestionCandidate[]>>>();

  async function load(org: string, edition: Edition, topic: string | undefined): Promise<ListEntry[]> {
    const key = `topic-feed:${org}:${edition.refresh}:${edition.at}:${topic ?? ""}`;
    // Without the cache or the warehouse, the database alone still makes a good list.
    const stored = await readKey(key).catch(() => null);
    if (stored) return JSON.parse(stored.toString());
    const [rows, engagement] = await Promise.all([
      readQuestions(db, org, newestIn(org, topic)),
      unlessLate(edition.engagement()),
    ]);
    const entries = rank(rows, engagement, edition.at);
    cache.replace({ key, value: Buffer.from(JSON.stringify(entries)) }, 2 * MINUTE).catch(() => {});
    return entries;
  }

  return (org, edition, topic) => {
    const held = heldByEdition.getOrInsertComputed(edition, () => new Map());
    return held.getOrInsertComputed(topic, () => {
      const list = load(org, edition, topic);
      list.catch(() => held.delete(topic));
      return list.then((entries) => entries.map((entry) => new QuestionCandidate(entry, topic)));
    });
  };
}
