import { z } from "zod";
import { author, id, named, pageOf } from "../../platform/fields.ts";
import { toBytes } from "../../platform/http/join-bytes.ts";
import { pushMembers } from "../sections.ts";
import type { QuestionChoice, Reason } from "./order.ts";
import type { TopicFeedPage } from "./topic-feed.ts";

const REASON_TEXTS: Record<Reason, (topic: string | undefined) => string> = {
  followed: (topic) => `You follow ${topic}`,
  "often-read": (topic) => `You follow ${topic} and often read it`,
  best: () => "A top question",
  "could-answer": (topic) => `You have earned reputation in ${topic}`,
};

const questionSchema = z.object({
  id,
  title: z.string(),
  url: z.string(),
  space: named,
  author,
  topics: z.array(id),
  answers: z.number(),
  activeAt: z.iso.datetime(),
  why: z.object({
    reason: z.enum(Object.keys(REASON_TEXTS)),
    topic: id.optional(),
    confidence: z.number().meta({ description: "The Wilson score of the best answer" }),
    text: z.string(),
  }),
});

export const topicFeedSchema = pageOf(questionSchema).extend({
  couldAnswer: z.array(questionSchema),
  suggestedTopics: z.array(z.object({ id })),
  degraded: z.array(z.string()),
});

const WELL_VOTED = 0.5;

export function whyText({ candidate: { topic, answers, confidence }, reason }: QuestionChoice): string {
  const count = answers === 0 ? "No answer yet" : `${answers} answer${answers === 1 ? "" : "s"}`;
  const praise = confidence < WELL_VOTED ? "" : answers === 1 ? ", well voted" : ", one well voted";
  return `${REASON_TEXTS[reason](topic)} · ${count}${praise}`;
}

function presentQuestion(choice: QuestionChoice): z.infer<typeof questionSchema> {
  const { id, title, url, space, author, topics } = choice.item;
  const { topic, answers, confidence, activeAt } = choice.candidate;
  const why = { reason: choice.reason, topic, confidence, text: whyText(choice) };
  return { id, title, url, space, author, topics, answers, activeAt: new Date(activeAt).toISOString(), why };
}

/** A question's JSON is the same for all who get it for one reason, so it is kept until the item changes. */
function questionJson(choice: QuestionChoice): Uint8Array {
  const { item, candidate, reason } = choice;
  if (candidate.rendered?.item !== item) candidate.rendered = { item, json: {} };
  candidate.rendered.json[reason] ??= toBytes(`,${JSON.stringify(presentQuestion(choice))}`);
  return candidate.rendered.json[reason];
}

const OPENING = toBytes('{"items":[');
const COULD_ANSWER = toBytes('],"couldAnswer":[');

export function topicFeedJson(page: TopicFeedPage): Uint8Array[] {
  const { choices, couldAnswer, next, suggestedTopics, degraded } = page;
  const parts = [OPENING];
  pushMembers(parts, choices, questionJson);
  parts.push(COULD_ANSWER);
  pushMembers(parts, couldAnswer, questionJson);
  const topics = JSON.stringify(suggestedTopics.map((id) => ({ id })));
  // A cursor holds nothing that JSON escapes.
  const rest = `],"suggestedTopics":${topics},"next":${next && `"${next}"`},"degraded":${JSON.stringify(degraded)}}`;
  parts.push(Buffer.from(rest));
  return parts;
}
