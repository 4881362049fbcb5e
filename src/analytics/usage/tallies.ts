import { type Clock, SECOND } from "../../platform/clock.ts";
import { coalesce } from "../../platform/coalesce.ts";
import type { Log } from "../../platform/log.ts";
import type { RunningExperiment } from "../experiments/running.ts";
import { type Batch, rowsIn } from "./batch.ts";
import { Tally } from "./tally.ts";

/** The open tally of each organisation, and the sealed ones that wait to be delivered. */
export interface Tallies {
  /** Nothing when memory is full, which is counted. */
  of(org: string, experiment: RunningExperiment | undefined): Tally | undefined;
  /** Resolves once all that was counted before the call is delivered. */
  flush(): Promise<void>;
  /** A last flush, which does not throw. */
  stop(): Promise<void>;
  readonly dropped: number;
}

const FLUSH_AFTER = SECOND;
/** With the longest ids, this many rows still fit in one message. */
const ROWS_PER_DELIVERY = 4000;

/** A failed delivery is repeated with the same batches. Past `maxRows` of them, new usage is dropped. */
export function createTallies(
  { clock, log }: { clock: Clock; log: Log },
  deliver: (batches: Batch[]) => Promise<void>,
  maxRows: number,
): Tallies {
  const open = new Map<string, Tally>();
  const sealed: Batch[] = [];
  let sealedRows = 0;
  let dropped = 0;
  let droppedAndLogged = 0;
  let isStopped = false;
  let timer: NodeJS.Timeout | undefined;

  function seal(tally: Tally): void {
    const batch = tally.seal();
    sealed.push(batch);
    sealedRows += rowsIn(batch);
  }

  function sealAll(): void {
    for (const tally of open.values()) seal(tally);
    open.clear();
  }

  const flush = coalesce<void, void>(async () => {
    sealAll();
    if (dropped > droppedAndLogged) log.warn({ dropped: dropped - droppedAndLogged }, "usage went uncounted");
    droppedAndLogged = dropped;
    for (let left = sealed.length; left > 0;) {
      let count = 0;
      let rows = 0;
      while (count < left && rows < ROWS_PER_DELIVERY) rows += rowsIn(sealed[count++] as Batch);
      await deliver(sealed.slice(0, count));
      sealed.splice(0, count);
      sealedRows -= rows;
      left -= count;
    }
  });

  const tryToFlush = () => flush().catch((err) => log.warn({ err }, "delivering usage failed"));

  let isFlushing = false;
  /** It seals on time even while a delivery hangs, so that the bound sees every row. */
  function tick(): void {
    sealAll();
    if (sealed.length === 0) {
      clearInterval(timer);
      timer = undefined;
    } else if (!isFlushing) {
      isFlushing = true;
      void tryToFlush().then(() => {
        isFlushing = false;
      });
    }
  }

  return {
    of(org, experiment) {
      if (sealedRows >= maxRows) {
        dropped++;
        return undefined;
      }
      const now = clock();
      let tally = open.get(org);
      if (tally && now < tally.endsAt && tally.size < ROWS_PER_DELIVERY && tally.experiment === experiment)
        return tally;
      if (tally) seal(tally);
      tally = new Tally(org, now, experiment);
      open.set(org, tally);
      if (!isStopped) timer ??= setInterval(tick, FLUSH_AFTER).unref();
      return tally;
    },
    flush,
    async stop() {
      isStopped = true;
      clearInterval(timer);
      await tryToFlush();
    },
    get dropped() {
      return dropped;
    },
  };
}
