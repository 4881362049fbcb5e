import { constants } from "node:os";

/** Exiting runs the handlers that remove unfinished files, which a signal alone would skip. */
export function exitOnSignals(): void {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const)
    process.once(signal, () => process.exit(128 + constants.signals[signal]));
}
