import { COUNTING } from "../aggregate/event-consumer.ts";
import { isBackupRunning } from "../backup/running.ts";
import { markRankingsStale } from "../catalog/stale-rankings.ts";
import { erasedAmong } from "../catalog/tombstones.ts";
import { lockVersions } from "../catalog/versions.ts";
import { liveSliceKeys } from "../home/history-slices.ts";
import type { ErasedEvents } from "../ingest/erased-events.ts";
import { BACKLOGS } from "../platform/backlog.ts";
import type { Clock } from "../platform/clock.ts";
import { coalesce } from "../platform/coalesce.ts";
import { chunksOf } from "../platform/collections.ts";
import type { Stores } from "../platform/stores.ts";
import { waitForConsumer } from "../platform/stream/catch-up.ts";
import { eraseActivity } from "./erase-person.ts";
import type { PendingErasure } from "./pending.ts";
import type { PersonalData } from "./personal-data.ts";
import { purgeOrganisationMessages, purgePeopleMessages } from "./purge-stream.ts";
import { purgeOrganisationRows, purgePeopleRows } from "./purge-warehouse.ts";

interface Services extends Pick<Stores, "db" | "warehouse" | "cache" | "stream"> {
  clock: Clock;
  erasedEvents: ErasedEvents;
  personalData: PersonalData[];
  relayOutbox(): Promise<void>;
}

const PEOPLE_PER_ROUND = 200;

/**
 * Returns a function that carries every erasure committed before its call to the other stores. Each step can
 * be repeated and the record of an erasure goes last, so a crash or an outage only delays it.
 */
export function createPurge(services: Services): (giveUp: AbortSignal) => Promise<void> {
  const { db, warehouse, cache, stream, clock, personalData, relayOutbox } = services;

  async function purgeOrganisation(org: string): Promise<void> {
    await purgeOrganisationRows(warehouse, org);
    for await (const keys of cache.keys(org)) await cache.delete(keys);
    await purgeOrganisationMessages(db, org);
    for (const backlog of BACKLOGS) await db.deleteFrom(backlog).where("org", "=", org).execute();
  }

  /** A request that was admitted just before the deletion may have written just after it. */
  function eraseStragglers({ org, person }: PendingErasure): Promise<unknown[]> {
    return db.transaction().execute(async (transaction) => {
      await lockVersions(transaction, org);
      if ((await erasedAmong({ transaction, org }, [person])).size === 0) return [];
      return eraseActivity(transaction, { org, person }, personalData);
    });
  }

  async function purgePeople(org: string, erasures: PendingErasure[]): Promise<void> {
    const people = erasures.map(({ person }) => person);
    const noted = erasures.filter(({ notes }) => notes.length > 0);
    for (const [index, feature] of personalData.entries()) {
      const erased = noted.map(({ person, notes }) => ({ person, note: notes[index] }));
      if (erased.length > 0) await feature.beforePurge?.(org, erased);
    }
    await purgePeopleRows(services, org, erasures);
    // After the warehouse, or a rebuild would bring the reads back.
    await cache.delete(people.flatMap((person) => liveSliceKeys(org, person, clock())));
    for (const erasure of erasures) {
      const subject = { org, person: erasure.person };
      const late = await eraseStragglers(erasure);
      for (const notes of [erasure.notes, late].filter(({ length }) => length > 0)) {
        for (const [index, feature] of personalData.entries()) await feature.purge?.(subject, notes[index]);
      }
    }
    await purgePeopleMessages(services, org, people);
    await markRankingsStale(db, [org]);
  }

  return coalesce(async (signals: AbortSignal[]) => {
    const pending = await db.selectFrom("pending_erasures").selectAll().orderBy("id").execute();
    if (pending.length === 0) return;
    // A batch that the consumer began before the deletion must land before it can be removed.
    await relayOutbox();
    await waitForConsumer(stream, COUNTING, AbortSignal.any(signals));

    const byOrg = Map.groupBy(pending, ({ org }) => org);
    const failures: unknown[] = [];
    for (const [org, erasures] of byOrg) {
      const isGone = erasures.some(({ person }) => person === null);
      try {
        for (const round of chunksOf(erasures, PEOPLE_PER_ROUND)) {
          await (isGone ? purgeOrganisation(org) : purgePeople(org, round as PendingErasure[]));
          const ids = round.map(({ id }) => id);
          // A backup may have copied the rows before they went, so it must find the erasure still to be done.
          await db
            .deleteFrom("pending_erasures")
            .where("id", "in", ids)
            .where((where) => where.not(isBackupRunning))
            .execute();
        }
      } catch (error) {
        // One organisation's trouble must not hold up the others.
        failures.push(error);
      }
    }
    if (failures.length > 0) throw failures[0];
  });
}
