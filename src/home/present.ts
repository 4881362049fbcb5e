import { z } from "zod";
import { author, id, named } from "../platform/fields.ts";
import { joinBytes, toBytes } from "../platform/http/join-bytes.ts";
import { type Choice, REASONS, type Reason, SOURCES, type Source } from "./candidate.ts";
import type { HomePage } from "./home.ts";

const homeItemSchema = z.object({
  id,
  title: z.string(),
  url: z.string(),
  space: named,
  author,
  source: z.enum(SOURCES),
  why: z.object({
    viewers: z.number(),
    likes: z.number(),
    comments: z.number(),
    reason: z.enum(REASONS).optional(),
    text: z.string(),
  }),
});
export type HomeItem = z.infer<typeof homeItemSchema>;

export const homeSchema = z.object({
  items: z.array(homeItemSchema),
  next: z.string().nullable(),
  rankedAt: z.iso.datetime().nullable(),
  degraded: z.array(z.string()),
});

const SOURCE_TEXTS: Record<Source, (activity: string) => string> = {
  trending: (activity) => `${activity} this week`,
  space: (activity) => `Trending in its space: ${activity} this week`,
  popular: (activity) => `${activity} in the last 90 days`,
  followed: () => "Recently updated in a space you follow",
  recent: () => "Recently updated",
  new: () => "Just written",
  team: (activity) => `In your team: at least ${activity} this week`,
};

const REASON_TEXTS: Record<Reason, string> = {
  alike: "Read by people who read what you read",
  author: "By an author you often read",
  space: "In a space you often read",
  "since-last-visit": "New since you last read a page",
};

function describeActivity(counts: Record<string, number>): string {
  return Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([noun, count]) => `${count} ${noun}${count === 1 ? "" : "s"}`)
    .join(", ");
}

export function presentChoice({ item, candidate, source }: Choice): HomeItem {
  const { viewers, likes, comments, reason } = candidate;
  const shared = SOURCE_TEXTS[source](describeActivity({ reader: viewers, like: likes, comment: comments }));
  const text = reason ? `${REASON_TEXTS[reason]} · ${shared}` : shared;
  const { id, title, url, space, author } = item;
  return { id, title, url, space, author, source, why: { viewers, likes, comments, reason, text } };
}

/** An item's JSON, with the comma before it, is the same for everyone, so it is kept until the item changes. */
function choiceJson(choice: Choice): Uint8Array {
  const { item, candidate, source } = choice;
  if (candidate.rendered?.item !== item || candidate.rendered.source !== source) {
    candidate.rendered = { item, source, json: toBytes(`,${JSON.stringify(presentChoice(choice))}`) };
  }
  return candidate.rendered.json;
}

const OPENING = toBytes('{"items":[');
const END_OF_ITEMS = toBytes("],");
const SPACE = 0x20;
let lastRankedAt: { time: number | undefined; json: string } = { time: undefined, json: "null" };

/** `further` holds more members of the object, each with a comma after it. */
export function homeJson(
  { choices, next, rankedAt, degraded }: HomePage,
  further?: Uint8Array[],
): Uint8Array<ArrayBuffer> {
  // Formatting a date takes as long as copying all the items.
  if (lastRankedAt.time !== rankedAt)
    lastRankedAt = { time: rankedAt, json: JSON.stringify(rankedAt ? new Date(rankedAt) : null) };
  const parts = [OPENING];
  for (const choice of choices) parts.push(choiceJson(choice));
  if (further) parts.push(END_OF_ITEMS, ...further);
  // A cursor holds nothing that JSON escapes.
  const rest = `${further ? "" : "],"}"next":${next && `"${next}"`},"rankedAt":${lastRankedAt.json},"degraded":${degraded.length > 0 ? JSON.stringify(degraded) : "[]"}}`;
  parts.push(Buffer.from(rest, "latin1"));
  const body = joinBytes(parts);
  // The first item has no comma before it.
  if (choices.length > 0) body[OPENING.length] = SPACE;
  return body;
}
