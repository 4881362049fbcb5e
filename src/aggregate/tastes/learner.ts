import { pause } from "../../platform/background.ts";
import type { Ranker } from "../ranker.ts";
import { WEEK } from "../scores.ts";
import type { Tastes } from "./tastes.ts";

/** Learning rests this many times as long as it works, so that it never crowds out ranking or requests. */
const REST = 4;

/** Goes through the organisations that have been active, taking them out of the set. An idle one costs nothing. */
export async function learnActive(
  { tastes, ranker }: { tastes: Tastes; ranker: Ranker },
  active: Set<string>,
  stopped: AbortSignal,
): Promise<void> {
  for (const org of [...active]) {
    if (stopped.aborted) return;
    active.delete(org);
    const start = performance.now();
    if (await tastes.learnIfDue(org)) await ranker.rank(org, WEEK);
    await pause(REST * (performance.now() - start), stopped);
  }
}
