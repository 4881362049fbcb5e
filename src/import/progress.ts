import { type Clock, SECOND } from "../platform/clock.ts";

export interface Progress {
  /** Shows how far the work is. Most calls are dropped. */
  update(status: string): void;
  notice(text: string): void;
}

const ERASE_LINE = "\r\x1b[K";

/** Rewrites one line on a terminal; in a log it adds a line every two seconds. */
export function progressOn(stream: NodeJS.WriteStream, clock: Clock): Progress & { clear(): void } {
  const interval = stream.isTTY ? SECOND / 5 : 2 * SECOND;
  const erase = stream.isTTY ? ERASE_LINE : "";
  let shownAt = clock();
  return {
    update(status) {
      if (clock() - shownAt < interval) return;
      shownAt = clock();
      stream.write(stream.isTTY ? erase + status : `${status}\n`);
    },
    notice: (text) => void stream.write(`${erase}${text}\n`),
    clear: () => void stream.write(erase),
  };
}
