import { z } from "zod";
import { pushMembers } from "../home/sections.ts";
import { author, id, named, pageOf } from "../platform/fields.ts";
import { toBytes } from "../platform/http/join-bytes.ts";
import type { Story } from "./entries.ts";
import type { FollowingPage } from "./feed.ts";

const storySchema = z.object({
  id,
  kind: z.enum(["page", "question", "answer", "post"]),
  title: z.string().meta({ description: "Of an answer, its question's. Of a post, its first words" }),
  url: z.string(),
  space: named,
  author,
  createdAt: z.iso.datetime(),
  body: z.string().optional().meta({ description: "A post's text" }),
  question: id.optional().meta({ description: "The question that an answer is to" }),
  excerpt: z.string().optional().meta({ description: "The start of an answer, as plain text" }),
});

export const followingSchema = pageOf(storySchema).extend({ degraded: z.array(z.string()) });

function presentStory({ entry, item, author, body }: Story): z.infer<typeof storySchema> {
  const { subject: id, kind } = entry;
  const { title, url, space } = item;
  const common = { id, kind, title, url, space, author, createdAt: new Date(entry.at).toISOString() };
  if (kind !== "answer") return { ...common, body };
  return { ...common, url: `${url}?answer=${encodeURIComponent(id)}`, question: item.id, excerpt: body };
}

function storyJson(story: Story): Uint8Array {
  story.json ??= toBytes(`,${JSON.stringify(presentStory(story))}`);
  return story.json;
}

const OPENING = toBytes('{"items":[');

export function followingJson({ stories, next, degraded }: FollowingPage): Uint8Array[] {
  const parts = [OPENING];
  pushMembers(parts, stories, storyJson);
  // A cursor holds nothing that JSON escapes.
  parts.push(
    Buffer.from(`],"next":${next && `"${next}"`},"degraded":${JSON.stringify(degraded)}}`, "latin1"),
  );
  return parts;
}
