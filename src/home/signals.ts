import { SCORE_COLUMNS, scoreParameters, WEEK } from "../aggregate/scores.ts";
import type { InOrganisation, Resident } from "../permissions/permissions.ts";
import type { ReadKey } from "../platform/cache/batched-reader.ts";
import { type Cache, ORDER_LENGTH } from "../platform/cache/cache.ts";
import { type Clock, DAY, MINUTE, SECOND } from "../platform/clock.ts";
import { type Patience, within } from "../platform/deadline.ts";
import type { ItemRef } from "../platform/item-ref.ts";
import type { Warehouse } from "../platform/warehouse/warehouse.ts";

type Engagement = Map<ItemRef, number>;

/** What the feeds are ranked by is worked out once a minute, and again when the organisation asks for a refresh. */
export interface Edition {
  /** Changes with each refresh. */
  refresh: string;
  /** The start of its minute. */
  at: number;
  /** The trending score of pages, questions and posts. */
  engagement(): Promise<Engagement>;
}

export interface Signals {
  editionOf(caller: InOrganisation, patience: Patience): Promise<Edition>;
  refresh(org: string): Promise<void>;
}

interface Held {
  key: string;
  edition?: Edition;
  lastRead?: { refresh: string; at: number; scores: Engagement };
}

interface Services {
  warehouse: Warehouse;
  cache: Cache;
  readKey: ReadKey;
  clock: Clock;
  stamp(): number;
}

/** The name in `degraded`. */
export const RANKING = "ranking";

/** Signals are kept, so only a first request waits for them, and it may wait longer than a home page would. */
export function unlessLate<Value>(signal: Promise<Value>, patience?: Patience): Promise<Value | undefined> {
  return within(2 * SECOND, signal).catch((error) => patience?.giveUp(RANKING, error));
}

const ENGAGEMENT_KEPT_FOR = 10 * MINUTE;

const ENGAGEMENT = `
  SELECT item, score FROM (
    SELECT org, item, ${SCORE_COLUMNS}
    FROM contributions(orgs = {orgs:Array(String)}, since = {since:UInt32})
    WHERE hour <= {hour:UInt32}
    GROUP BY org, item
  ) ORDER BY score DESC, item LIMIT 3000 BY startsWith(item, 'page:')`;

const refreshKey = (org: string): string => `feeds-refreshed:${org}`;

export function createSignals({ warehouse, cache, readKey, clock, stamp }: Services): Signals {
  const heldByResident = new WeakMap<Resident, Held>();

  function createEdition(
    { org, resident }: InOrganisation,
    held: Held,
    refresh: string,
    at: number,
  ): Edition {
    const parameters = scoreParameters([{ org, settings: resident.access.settings }], WEEK, at);
    async function read(): Promise<Engagement> {
      const rows = await warehouse.select<{ item: ItemRef; score: number }>(ENGAGEMENT, parameters);
      held.lastRead = { refresh, at, scores: new Map(rows.map(({ item, score }) => [item, score])) };
      return held.lastRead.scores;
    }
    // Recent scores serve this edition while newer ones are read for the next, so no request waits for the warehouse.
    async function choose(): Promise<Engagement> {
      const { lastRead } = held;
      if (lastRead?.refresh !== refresh || at - lastRead.at > ENGAGEMENT_KEPT_FOR) return read();
      read().catch(() => {});
      return lastRead.scores;
    }
    let engagement: Promise<Engagement> | undefined;
    return { refresh, at, engagement: () => (engagement ??= choose()) };
  }

  return {
    editionOf(caller, patience) {
      const held = heldByResident.getOrInsertComputed(
        caller.resident,
        (): Held => ({ key: refreshKey(caller.org) }),
      );
      function editionAfter(refresh: string): Edition {
        const at = Math.floor(clock() / MINUTE) * MINUTE;
        if (held.edition?.at !== at || held.edition.refresh !== refresh)
          held.edition = createEdition(caller, held, refresh, at);
        return held.edition;
      }
      return readKey(held.key).then(
        (value) => editionAfter(value?.toString("latin1") ?? ""),
        (error) => editionAfter(patience.giveUp(RANKING, error) ?? held.edition?.refresh ?? ""),
      );
    },

    refresh: (org) =>
      cache.setLatest(
        [{ key: refreshKey(org), value: Buffer.from(String(stamp()).padStart(ORDER_LENGTH, "0")) }],
        DAY,
      ),
  };
}
