import { z } from "zod";
import { author, id, named } from "../../platform/fields.ts";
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
type Figures = z.infer<typeof figuresSchema>;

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

/** What all readers share, and one reader's votes in it. */
export interface Reading {
  shared: Thread;
  own: {
    /** The question is at 0, and its answers follow. */
    position: number;
    dir: Direction;
    /** Present while the shared totals may lack this vote. */
    totals: { up: number; down: number } | undefined;
  }[];
}

export function threadOf({ shared, own }: Reading): Thread {
  function withOwnVote<Post extends ShownPost>(post: Post, position: number): Post {
    const vote = own.find((vote) => vote.position === position);
    const { up, down } = vote?.totals ?? post;
    return vote ? { ...post, ...figuresOf(up, down, vote.dir) } : post;
  }
  return {
    ...withOwnVote(shared, 0),
    answers: shared.answers.map((answer, index) => withOwnVote(answer, index + 1)),
  };
}
