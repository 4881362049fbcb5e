import { type Logger, pino } from "pino";

export type Log = Logger;

/** Logs go to standard error, which leaves standard output to what a command prints. */
export function createLog(level: string): Log {
  // Drivers hang connection settings and row values on their errors; only these fields are safe to write.
  const err = ({ name, message, code, stack }: NodeJS.ErrnoException) => ({ name, message, code, stack });
  return pino({ level, serializers: { err } }, pino.destination(2));
}
