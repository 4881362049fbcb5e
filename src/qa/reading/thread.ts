import { z } from "zod";
import { id } from "../../platform/fields.ts";
import { author, named } from "../fields.ts";
import type { Direction } from "../tables.ts";
import { confidence } from "../wilson.ts";

export const direction = z.literal([1, 0, -1]);

const figuresSchema = z.object({
  up: z.number(),
  down: z.number(),
  score: z.number(),
  confidence: z.number(),
  myVote: direction,
});
export type Figures = z.infer<typeof figuresSchema>;

export function figuresOf(up: number, down: number, myVote: Direction): Figures {
  return { up, down, score: up - down, confidence: confidence(up, down), myVote };
}

const postSchema = figuresSchema.extend({
  id,
  body: z.string(),
  author,
  revision: z.number(),
  createdAt: z.iso.datetime(),
  editedAt: z.iso.datetime().nullable(),
});
export type ShownPost = z.infer<typeof postSchema>;

export const threadSchema = postSchema.extend({
  title: z.string(),
  url: z.string(),
  space: named,
  topics: z.array(id),
  acceptedAnswer: id.nullable(),
  closed: z
    .object({ at: z.iso.datetime(), reason: z.string().nullable(), duplicateOf: id.nullable() })
    .nullable(),
  answerCount: z.number(),
  answers: z.array(postSchema),
  next: z.string().nullable(),
});

/** A question with one page of its answers. */
export type Thread = z.infer<typeof threadSchema>;

/** What all readers share, and the figures that differ for one reader: by position, the question being 0. */
export interface Reading {
  shared: Thread;
  own: [position: number, figures: Figures][];
}

export function threadOf({ shared, own }: Reading): Thread {
  const figures = new Map(own);
  const answers = shared.answers.map((answer, index) => ({ ...answer, ...figures.get(index + 1) }));
  return { ...shared, ...figures.get(0), answers };
}
