import type { Stop } from "../platform/background.ts";
import { within } from "../platform/deadline.ts";
import type { Log } from "../platform/log.ts";

/** In their order, each with the share of the whole time by which it must be over. */
const STAGES = { requests: 0.4, workers: 0.7, buffers: 0.9, stores: 1 };

export type Stages = Record<keyof typeof STAGES, Stop[]>;

/** A stage that hangs or fails is left behind, so that the later ones still run. Says whether none did. */
export async function stopInStages(stages: Stages, timeoutMs: number, log: Log): Promise<boolean> {
  const startedAt = performance.now();
  let isClean = true;
  for (const [stage, share] of Object.entries(STAGES)) {
    const timeLeft = startedAt + share * timeoutMs - performance.now();
    const stops = stages[stage as keyof Stages].splice(0);
    const outcomes = await Promise.allSettled(stops.map((stop) => within(timeLeft, stop())));
    for (const outcome of outcomes) {
      if (outcome.status === "fulfilled") continue;
      isClean = false;
      log.error({ err: outcome.reason }, `gave up waiting for the ${stage} to stop`);
    }
  }
  return isClean;
}

const CLOSE_AFTER_CRASH_MS = 2000;

/** Repeated signals are ignored: npm passes on a Ctrl-C that the terminal has already sent. */
export function ownProcess(
  stop: () => Promise<boolean>,
  { log, warehouse }: { log: Log; warehouse: { close: Stop } },
): void {
  let isStopping = false;
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, async () => {
      if (isStopping) return;
      isStopping = true;
      log.info({ signal }, "stopping");
      const isClean = await stop();
      log.info({ isClean }, "stopped");
      process.exit(isClean ? 0 : 1);
    });
  }
  // Node's own report prints all of an error's fields, with a driver's arguments among them.
  process.on("uncaughtException", async (err) => {
    log.fatal({ err }, "the process crashed");
    // The embedded one has threads of its own, which would turn the exit into a segmentation fault.
    await within(CLOSE_AFTER_CRASH_MS, warehouse.close()).catch(() => {});
    process.exit(1);
  });
}
