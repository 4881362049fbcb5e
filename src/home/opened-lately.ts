import { LRUCache } from "lru-cache";
import type { AsPerson, Resident } from "../permissions/permissions.ts";
import { type Clock, DAY, MINUTE, SECOND } from "../platform/clock.ts";
import { coalesceByKey } from "../platform/coalesce.ts";
import { chunksOf, tally } from "../platform/collections.ts";
import { anyOf, type Db } from "../platform/database/database.ts";
import type { ItemRef } from "../platform/item-ref.ts";
import type { Warehouse } from "../platform/warehouse/warehouse.ts";
import type { Edition } from "./signals.ts";

/** What the feeds learn from, of an item that a person viewed, liked or commented on. */
export interface Opened {
  author: string;
  topics: string[];
}

/** It gets each person's latest items as a promise, so that its own reads need not wait for the warehouse. */
type Learn<Learnt> = (org: string, people: string[], opening: Promise<Opened[][]>) => Promise<Learnt[]>;

export interface LearningServices {
  db: Db;
  warehouse: Warehouse;
  clock: Clock;
}

const LEARNT_FOR = 10 * MINUTE;
const HISTORY = 90 * DAY;
const PEOPLE_PER_QUERY = 64;

const ENGAGED_WITH = `
  SELECT person, groupArray(item) AS items FROM (
    SELECT person, item FROM events
    WHERE org = {org:String} AND person IN {people:Array(String)} AND startsWith(item, {prefix:String})
      AND type != 'unlike' AND at >= {since:UInt32}
    GROUP BY person, item ORDER BY max(micros) DESC, item LIMIT 200 BY person
  ) GROUP BY person`;

async function readOpened(
  { db, warehouse, clock }: LearningServices,
  org: string,
  people: string[],
  prefix: string,
): Promise<Opened[][]> {
  const since = Math.floor((clock() - HISTORY) / SECOND);
  const rows = await warehouse.select<{ person: string; items: ItemRef[] }>(ENGAGED_WITH, {
    org,
    people,
    prefix,
    since,
  });
  if (rows.length === 0) return people.map(() => []);
  const items = await db
    .selectFrom("items")
    .select(["ref", "author", "topics"])
    .where("org", "=", org)
    .where("ref", "=", anyOf(new Set(rows.flatMap(({ items }) => items))))
    .execute();
  const itemOf = new Map(items.map((item) => [item.ref, item]));
  const refsOf = new Map(rows.map(({ person, items }) => [person, items]));
  return people.map((person) => (refsOf.get(person) ?? []).flatMap((ref) => itemOf.get(ref) ?? []));
}

/**
 * Returns a lookup of what `learn` makes of the items that a person engaged with lately, of those whose refs
 * have the prefix. People who arrive together are learnt together, and the result is kept for ten minutes.
 */
export function learnFromOpened<Learnt>(
  services: LearningServices,
  prefix: string,
  learn: Learn<Learnt>,
): (caller: AsPerson, edition: Edition) => Promise<Learnt> {
  async function learnTogether(org: string, everyone: string[]): Promise<Learnt[]> {
    const learnt: Learnt[] = [];
    for (const people of chunksOf(everyone, PEOPLE_PER_QUERY))
      learnt.push(...(await learn(org, people, readOpened(services, org, people, prefix))));
    return learnt;
  }

  type Kept = { refresh: string; at: number; learnt: Promise<Learnt> };
  const byResident = new WeakMap<
    Resident,
    { kept: LRUCache<string, Kept>; load(person: string): Promise<Learnt> }
  >();

  return ({ org, resident, viewer: { person } }, edition) => {
    const { kept, load } = byResident.getOrInsertComputed(resident, () => ({
      kept: new LRUCache<string, Kept>({ maxSize: 20_000, sizeCalculation: () => 1 }),
      load: coalesceByKey((people) => learnTogether(org, people)),
    }));
    const earlier = kept.get(person.id);
    if (earlier?.refresh === edition.refresh && edition.at - earlier.at < LEARNT_FOR) return earlier.learnt;
    const learnt = load(person.id);
    kept.set(person.id, { refresh: edition.refresh, at: edition.at, learnt });
    learnt.catch(() => kept.delete(person.id));
    return learnt;
  };
}

/** Each name's count as a share of the highest count. */
export function sharesOf(names: string[]): Map<string, number> {
  const counts = tally(names);
  const highest = counts[0]?.[1] ?? 1;
  return new Map(counts.map(([name, count]) => [name, count / highest]));
}
