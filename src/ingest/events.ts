import { z } from "zod";
import type { Clock } from "../platform/clock.ts";
import { id, pastTime } from "../platform/fields.ts";

export const eventType = z.enum(["view", "like", "unlike", "comment"]);
export type EventType = z.infer<typeof eventType>;

/** An event as a wiki reports it. */
export function reportedEventSchema(clock: Clock) {
  return z.strictObject({
    type: eventType,
    page: id,
    user: id,
    at: pastTime(clock).nullish(),
    id: id.nullish(),
  });
}

export type ReportedEvent = z.infer<ReturnType<typeof reportedEventSchema>>;
