import { z } from "zod";
import { id } from "../platform/fields.ts";
import { SOURCES, type Source } from "./candidate.ts";
import type { Choice, HomePage } from "./home.ts";

const named = z.object({ id, name: z.string() });

const homeItemSchema = z.object({
  id,
  title: z.string(),
  url: z.string(),
  space: named,
  author: named,
  source: z.enum(SOURCES),
  why: z.object({ viewers: z.number(), likes: z.number(), comments: z.number(), text: z.string() }),
});
export type HomeItem = z.infer<typeof homeItemSchema>;

export const homeSchema = z.object({
  items: z.array(homeItemSchema),
  next: z.string().nullable(),
  rankedAt: z.iso.datetime().nullable(),
  degraded: z.array(z.string()),
});

const REASONS: Record<Source, (activity: string) => string> = {
  trending: (activity) => `${activity} this week`,
  space: (activity) => `Trending in its space: ${activity} this week`,
  popular: (activity) => `${activity} in the last 90 days`,
  followed: () => "Recently updated in a space you follow",
  recent: () => "Recently updated",
};

function describeActivity(counts: Record<string, number>): string {
  return Object.entries(counts)
    .filter(([, count]) => count > 0)
    .map(([noun, count]) => `${count} ${noun}${count === 1 ? "" : "s"}`)
    .join(", ");
}

export function presentChoice({ item, candidate: { viewers, likes, comments }, source }: Choice): HomeItem {
  const text = REASONS[source](describeActivity({ reader: viewers, like: likes, comment: comments }));
  const { id, title, url, space, author } = item;
  return { id, title, url, space, author, source, why: { viewers, likes, comments, text } };
}

/** An item's JSON is the same for everyone, so it is made once and kept until the item changes. */
function choiceJson(choice: Choice): string {
  const { item, candidate, source } = choice;
  if (candidate.rendered?.item !== item || candidate.rendered.source !== source) {
    candidate.rendered = { item, source, json: JSON.stringify(presentChoice(choice)) };
  }
  return candidate.rendered.json;
}

export function homeJson({ choices, next, rankedAt, degraded }: HomePage): string {
  const rest = JSON.stringify({ next, rankedAt: rankedAt ? new Date(rankedAt) : null, degraded });
  return `{"items":[${choices.map(choiceJson).join(",")}],${rest.slice(1)}`;
}
