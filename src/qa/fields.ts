import { z } from "zod";
import { id, listOf, storableText, text } from "../platform/fields.ts";

export const MAX_TITLE_LENGTH = 255;
export const MAX_BODY_LENGTH = 50_000;
export const MAX_TOPICS = 5;
/** Deleted ones included. A cursor has one bit for each. */
export const MAX_ANSWERS = 10_000;
/** Room for the longest body with every character escaped. */
export const MAX_POST_BYTES = 512 * 1024;

export const title = text(MAX_TITLE_LENGTH);
export const questionBody = storableText(MAX_BODY_LENGTH);
export const answerBody = text(MAX_BODY_LENGTH);
export const topic = id.regex(/\S/, "must not be empty");
export const topics = listOf(topic, MAX_TOPICS);

export const newQuestion = z.strictObject({
  title,
  body: questionBody.default(""),
  space: id,
  topics: topics.default([]),
});
export type NewQuestion = z.infer<typeof newQuestion>;
