/** Milliseconds since 1970. Injected everywhere, so that tests and backtests can move time. */
export type Clock = () => number;

export const SECOND = 1000;
export const MINUTE = 60 * SECOND;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

export function startOfHour(time: number): number {
  return Math.floor(time / HOUR) * HOUR;
}
