import type { Home } from "../../home/home.ts";
import type { AsPerson } from "../../permissions/permissions.ts";
import { type Clock, SECOND } from "../../platform/clock.ts";
import { coalesce } from "../../platform/coalesce.ts";
import type { ItemRef } from "../../platform/item-ref.ts";
import type { Log } from "../../platform/log.ts";
import { createRunningExperiments, type RunningExperiment } from "../experiments/running.ts";
import { storeBatches, type UsageStores } from "./store.ts";
import { type Batch, Tally } from "./tally.ts";

/** Counts how Foyer itself is used. Nothing here waits for the warehouse, and a crash loses the last few seconds. */
export interface Usage {
  /** The same home page, under the person's variant of the running experiment, with each response counted. */
  observe(home: Home): Home;
  click(caller: AsPerson, item: ItemRef): Promise<void>;
  emptySearch(caller: AsPerson, text: string): Promise<void>;
  /** Resolves once all that this process has counted is in the warehouse. */
  flush(): Promise<void>;
  /** A last flush, which does not throw. */
  stop(): Promise<void>;
  /** How many impressions, clicks and searches found no room since the start. */
  readonly dropped: number;
}

const FLUSH_AFTER = 10 * SECOND;
/** About 30 MB. */
const MAX_HELD_ROWS = 200_000;
const MAX_SEARCH_LENGTH = 200;

export function createUsage(
  services: UsageStores & { clock: Clock; log: Log },
  maxRows = MAX_HELD_ROWS,
): Usage {
  const { clock, log } = services;
  const experiments = createRunningExperiments(services.db);
  const tallies = new Map<string, Tally>();
  const sealed: Batch[] = [];
  let heldRows = 0;
  let dropped = 0;
  let droppedAndLogged = 0;
  let isStopped = false;
  let timer: NodeJS.Timeout | undefined;

  const flush = coalesce<void, void>(async () => {
    for (const tally of tallies.values()) sealed.push(tally.seal());
    tallies.clear();
    if (dropped > droppedAndLogged) log.warn({ dropped: dropped - droppedAndLogged }, "usage went uncounted");
    droppedAndLogged = dropped;
    const batches = [...sealed];
    if (batches.length === 0) return;
    await storeBatches(services, batches);
    for (const { size } of sealed.splice(0, batches.length)) heldRows -= size;
  });

  const tryToFlush = () => flush().catch((err) => log.warn({ err }, "storing usage failed"));

  function flushLater(): void {
    timer ??= setTimeout(async () => {
      await tryToFlush();
      timer = undefined;
      if (heldRows > 0 && !isStopped) flushLater();
    }, FLUSH_AFTER).unref();
  }

  /** Nothing when memory is full, which is counted. */
  function tallyOf(org: string, experiment: RunningExperiment | undefined): Tally | undefined {
    if (heldRows >= maxRows) {
      dropped++;
      return undefined;
    }
    const now = clock();
    let tally = tallies.get(org);
    if (tally && now < tally.endsAt && tally.experiment?.id === experiment?.id) return tally;
    if (tally) sealed.push(tally.seal());
    tally = new Tally(org, now, experiment);
    tallies.set(org, tally);
    flushLater();
    return tally;
  }

  async function record(caller: AsPerson, add: (tally: Tally, person: string) => number): Promise<void> {
    const tally = tallyOf(caller.org, (await experiments(caller)).running);
    if (tally) heldRows += add(tally, caller.viewer.person.id);
  }

  return {
    observe(home) {
      const observed: Home = (caller, query) => {
        const known = experiments(caller);
        if (known instanceof Promise) return known.then(() => observed(caller, query));
        const { running } = known;
        const person = caller.viewer.person.id;
        const formula = running?.inTrial(person)
          ? running.formulaOver(caller.resident.access.settings.ranking)
          : undefined;
        return home(caller, query, formula).then((page) => {
          const tally = page.choices.length > 0 && tallyOf(caller.org, running);
          if (tally) heldRows += tally.addImpression(person, page.choices);
          return page;
        });
      };
      return observed;
    },
    click: (caller, item) => record(caller, (tally, person) => tally.addClick(person, item)),
    async emptySearch(caller, text) {
      const words = text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ").trim();
      if (words.length <= MAX_SEARCH_LENGTH)
        await record(caller, (tally, person) => tally.addEmptySearch(person, words));
    },
    flush,
    async stop() {
      isStopped = true;
      clearTimeout(timer);
      await tryToFlush();
    },
    get dropped() {
      return dropped;
    },
  };
}
