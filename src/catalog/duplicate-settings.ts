import { z } from "zod";

const similarity = z.number().min(0.01).max(1);

export const duplicates = z
  .strictObject({
    sameFrom: similarity.meta({
      title: "The same question from",
      description: "From this similarity on, the asker is shown the existing question as theirs.",
    }),
    reviewFrom: similarity.meta({
      title: "Sent to moderators from",
      description: "From this similarity on, a new question joins the queue of possible duplicates.",
    }),
  })
  .meta({ title: "Duplicate questions" });

export const DEFAULT_DUPLICATES = { sameFrom: 0.85, reviewFrom: 0.65 };
