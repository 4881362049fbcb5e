import { z } from "zod";
import { type Clock, MINUTE } from "./clock.ts";

export const id = z.string().regex(/^[^\p{Cc}\p{Cs}]{1,200}$/u, "must be 1 to 200 printable characters");

export const named = z.object({ id, name: z.string() });
export type Named = z.infer<typeof named>;

/** The id is empty when there is no author, or the author was erased. */
export const author = z.object({ id: z.string(), name: z.string() });

/** Forms, identity providers and dumps send an empty text for what they do not know. */
export function unlessBlank<Schema extends z.ZodType>(schema: Schema) {
  return z.preprocess(
    (value) => (typeof value === "string" && !value.trim() ? undefined : value),
    schema.optional(),
  );
}

/** Free text. PostgreSQL can store neither NUL nor half of a surrogate pair. */
export function storableText(maxLength: number): z.ZodString {
  return z
    .string()
    .max(maxLength, `must be at most ${maxLength} characters`)
    .regex(/^[^\0\p{Cs}]*$/u, "must not hold NUL or broken Unicode");
}

export function text(maxLength: number): z.ZodString {
  return storableText(maxLength).regex(/\S/, "must not be empty");
}

const EARLIEST = Date.UTC(1990, 0);
const CLOCK_SKEW = 5 * MINUTE;

/** An ISO 8601 time that has already happened, as milliseconds. */
export function pastTime(clock: Clock): z.ZodType<number, string> {
  return z.iso
    .datetime({ offset: true, error: "must be an ISO 8601 time with a zone, such as 2026-03-14T09:30:00Z" })
    .transform((iso, context) => {
      const time = Date.parse(iso);
      if (time < EARLIEST) context.addIssue("must not be before 1990");
      else if (time > clock() + CLOCK_SKEW) context.addIssue("must not be more than 5 minutes ahead");
      return time;
    });
}

export const MAX_BATCH = 5000;

/** The length is checked first, so that an oversized list is refused without looking at its entries. */
function bounded<Entry extends z.ZodType>(
  entry: Entry,
  maxLength: number,
  cut: (list: unknown[]) => unknown[],
) {
  return z.preprocess(
    (value, context) => {
      if (!Array.isArray(value)) return value;
      if (value.length <= maxLength) return cut(value);
      context.addIssue(`must have at most ${maxLength} entries`);
      return value;
    },
    z.array(entry).meta({ maxItems: maxLength }),
  );
}

/** Only its first wrong entry is reported: describing a million would hold up the process for seconds. */
export function listOf<Entry extends z.ZodType>(entry: Entry, maxLength: number) {
  return bounded(entry, maxLength, (list) => {
    const wrong = list.findIndex((value) => !entry.validate(value));
    return wrong < 0 ? list : list.slice(0, wrong + 1);
  });
}

/** The records or events of one request. */
export function batchOf<Entry extends z.ZodType>(entry: Entry) {
  return bounded(entry, MAX_BATCH, (list) => list);
}

export const pagingQuery = z.object({
  limit: z.coerce.number().int().min(1).max(100).default(20),
  cursor: z.string().max(4000).optional(),
});

export function pageOf<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item), next: z.string().nullable() });
}
