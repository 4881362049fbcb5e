import { z } from "zod";
import type { Clock } from "../../platform/clock.ts";
import { id, pastTime, storableText, text } from "../../platform/fields.ts";
import { title, topics } from "../fields.ts";

/** A batch holds the lock on the organisation's items, so it is kept short. */
export const MAX_IMPORTED_BATCH = 1000;
/** Other sites allow longer posts than Foyer does. */
export const MAX_IMPORTED_BODY = 200_000;

const votes = z.int().min(0).max(1_000_000_000);

/** What each list of an import holds. Votes are anonymous totals. */
export function importedRecords(clock: Clock) {
  const written = {
    id,
    author: id.optional(),
    body: storableText(MAX_IMPORTED_BODY),
    createdAt: pastTime(clock),
  };
  const post = { ...written, up: votes, down: votes, editedAt: pastTime(clock).optional() };
  return {
    people: z.strictObject({ id, name: text(300) }),
    questions: z.strictObject({
      ...post,
      title,
      topics,
      activeAt: pastTime(clock).optional(),
      closedAt: pastTime(clock).optional(),
      duplicateOf: id.optional(),
    }),
    answers: z.strictObject({ ...post, question: id, accepted: z.boolean().optional() }),
    comments: z.strictObject({ ...written, post: id }),
  };
}

type Schemas = ReturnType<typeof importedRecords>;
export type ImportedList = keyof Schemas;
export type Imported<List extends ImportedList> = z.output<Schemas[List]>;
export type ImportedAsSent<List extends ImportedList> = z.input<Schemas[List]>;
