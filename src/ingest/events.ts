import { z } from "zod";
import { orgKey } from "../catalog/organisations.ts";
import type { Clock } from "../platform/clock.ts";
import { id, pastTime } from "../platform/fields.ts";
import { ITEM_KINDS, type ItemRef } from "../platform/item-ref.ts";
import type { Message } from "../platform/stream/stream.ts";

const eventType = z.enum(["view", "like", "unlike", "comment"]);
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

const MICROS_RANGE = [Date.UTC(1990, 0) * 1000, Date.UTC(2100, 0) * 1000] as const;

const ITEM_REF = new RegExp(`^(?:${ITEM_KINDS.join("|")}):`);

const streamedEvent = z.tuple([
  eventType,
  z.custom<ItemRef>((ref) => typeof ref === "string" && ITEM_REF.test(ref) && ref.isWellFormed()),
  z.string().refine((person) => person.isWellFormed()),
  z.int().min(MICROS_RANGE[0]).max(MICROS_RANGE[1]),
  z.string().refine((id) => id.isWellFormed()),
]);

/** The id is empty when the event is identified by its time. */
export type StreamedEvent = [type: EventType, item: ItemRef, person: string, micros: number, id: string];

/** One message holds all the events of one request, which makes the request all or nothing. */
export const eventMessageSchema = z.object({
  org: orgKey,
  events: z.array(streamedEvent),
  sent: z.int().optional(),
});

export interface EventMessage {
  org: string;
  events: StreamedEvent[];
  /** When reported events arrived, in microseconds: their own times may lie a little ahead. */
  sent?: number | undefined;
}

/** Keyed by an item as well, so that a huge organisation spreads over all partitions. */
export function toMessage(message: EventMessage): Message {
  return { key: `${message.org}${message.events[0]?.[1]}`, value: JSON.stringify(message) };
}
