import { setTimeout } from "node:timers/promises";
import { unavailable } from "../problem.ts";
import type { Stream, Subscription } from "./stream.ts";

/** Resolves once the consumer has handled all that was published before the call. */
export async function waitForConsumer(
  stream: Stream,
  subscription: Subscription,
  signal: AbortSignal,
): Promise<void> {
  const hasReachedEnd = await stream.watchEnd(subscription);
  for (let wait = 5; !(await hasReachedEnd()); wait = Math.min(wait * 1.5, 100)) {
    if (signal.aborted) throw unavailable("worker");
    await setTimeout(wait);
  }
}
