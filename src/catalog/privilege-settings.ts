import { z } from "zod";

const points = z.int().min(0).max(1_000_000_000);

/** The reputation that each action of the Q&A needs. */
export const privileges = z.strictObject({
  upvote: points,
  comment: points,
  downvote: points,
  edit: points,
  close: points,
});
export type Privileges = z.infer<typeof privileges>;
export type Privilege = keyof Privileges;

/** `team` is the default, because in a new organisation nobody has points yet. */
export const PRIVILEGE_PRESETS = {
  team: { upvote: 0, comment: 0, downvote: 50, edit: 200, close: 350 },
  community: { upvote: 15, comment: 50, downvote: 125, edit: 2000, close: 3000 },
} satisfies Record<string, Privileges>;

/** A preset sets all five thresholds, and those given beside it go on top. */
export const privilegesPatch = privileges
  .extend({ preset: z.enum(["team", "community"]) })
  .partial()
  .transform(({ preset, ...given }) => ({ ...(preset && PRIVILEGE_PRESETS[preset]), ...given }));
