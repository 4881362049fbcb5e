import { LRUCache } from "lru-cache";
import { DateTime } from "luxon";
import { SECOND } from "../platform/clock.ts";
import { Refusal } from "./problems.ts";

export type DateOrder = "day-first" | "month-first";

const API_SPELLING = /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d{1,3})?Z$/;
const EPOCH_SECONDS = /^\d{9,10}(?:\.\d+)?$/;
const EPOCH_MILLISECONDS = /^\d{12,13}(?:\.\d+)?$/;
const DAY_AND_CLOCK = /^(.+?)(?:(?:T|,? at |,? )(\d\d?:\d\d.*|\d{6}(?:Z|[+-]\d+)?))?$/i;
const YEAR_LAST = /^\d\d?[/.-] ?\d\d?[/.-] ?\d{2,4}$/;
const MAX_TIME_LENGTH = 80;

/** Days are matched with their punctuation turned into spaces, and clocks with their spaces removed. */
const DAY_FORMATS = [
  "yyyy M d",
  "yyyyMMdd",
  ...["", "EEE ", "EEEE "].flatMap((weekday) =>
    ["d MMM yy", "d MMMM yy", "MMM d yy", "MMMM d yy"].map((date) => weekday + date),
  ),
];
const CLOCK_FORMATS = ["H:mm:ss", "H:mm:ss.u", "H:mm", "h:mm:ssa", "h:mm:ss.ua", "h:mma", "HHmmss"].flatMap(
  (clock) => [clock, `${clock}ZZ`, `${clock}ZZZ`],
);

const NOT_A_TIME = new Refusal("is not a valid time; write it like 2026-03-14T09:30:00Z");
const AMBIGUOUS = new Refusal(
  "could be day first or month first; add --date-order day-first or --date-order month-first",
);

/** Gives milliseconds, or NaN. Remembers its answers: Luxon is slow, and days and clocks repeat. */
function formatReader(formats: string[], tidy: (text: string) => string): (text: string) => number {
  const options = { zone: "utc", locale: "en-US" };
  const parsers = formats.map((format) => DateTime.buildFormatParser(format, options));
  const answers = new LRUCache<string, number>({
    max: 100_000,
    memoMethod(text) {
      const tidied = tidy(text);
      for (const [index, parser] of parsers.entries()) {
        const time = DateTime.fromFormatParser(tidied, parser, options);
        if (!time.isValid) continue;
        // A file keeps to one format, so the one that fitted is tried first next time.
        parsers.unshift(...parsers.splice(index, 1));
        return time.toMillis();
      }
      return Number.NaN;
    },
  });
  return (text) => answers.get(text) ?? answers.memo(text);
}

const tidyDay = (day: string): string =>
  day.replace(/(?<=\d)(?:st|nd|rd|th)\b/, "").replace(/[\s,./-]+/g, " ");
const tidyClock = (clock: string): string => clock.replace(/\s|Z$|UTC|GMT/gi, "").replace(",", ".");

const readDay = formatReader(DAY_FORMATS, tidyDay);
const readDayFirst = formatReader(["d M yy"], tidyDay);
const readMonthFirst = formatReader(["M d yy"], tidyDay);
const readClock = formatReader(
  CLOCK_FORMATS.map((format) => `yyyy ${format}`),
  (clock) => `1970 ${tidyClock(clock)}`,
);

/** Reads the times of one file, learning from them whether it writes the day or the month first. */
export class TimeReader {
  order: DateOrder | undefined;
  /** Whether a date was refused because the order was not known yet. */
  metAmbiguity = false;

  constructor(order?: DateOrder) {
    this.order = order;
  }

  /** The time in ISO 8601. A time with no zone is UTC. */
  read(text: string): string | Refusal {
    if (API_SPELLING.test(text)) return text;
    const time = text.length > MAX_TIME_LENGTH ? Number.NaN : this.#milliseconds(text);
    if (time instanceof Refusal) return time;
    return Number.isNaN(time) ? NOT_A_TIME : new Date(time).toISOString();
  }

  #milliseconds(text: string): number | Refusal {
    if (EPOCH_SECONDS.test(text)) return Math.round(Number(text) * SECOND);
    if (EPOCH_MILLISECONDS.test(text)) return Number(text);
    const [, day = "", clock] = DAY_AND_CLOCK.exec(text.replace(/\s+/g, " ")) ?? [];
    const midnight = YEAR_LAST.test(day) ? this.#dayInFileOrder(day) : readDay(day);
    return midnight instanceof Refusal || clock === undefined ? midnight : midnight + readClock(clock);
  }

  #dayInFileOrder(day: string): number | Refusal {
    const dayFirst = readDayFirst(day);
    const monthFirst = readMonthFirst(day);
    if (Object.is(dayFirst, monthFirst)) return dayFirst;
    if (Number.isNaN(dayFirst)) this.order ??= "month-first";
    // Countries that write dates with points put the day first.
    else if (Number.isNaN(monthFirst) || day.includes(".")) this.order ??= "day-first";
    if (this.order === undefined) {
      this.metAmbiguity = true;
      return AMBIGUOUS;
    }
    const time = this.order === "day-first" ? dayFirst : monthFirst;
    return Number.isNaN(time) ? new Refusal(`is not ${this.order}, as this file's dates must all be`) : time;
  }
}
