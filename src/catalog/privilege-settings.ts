import { z } from "zod";

const points = z.int().min(0).max(1_000_000_000);

export const privileges = z
  .strictObject({
    upvote: points.meta({ title: "Vote up" }),
    comment: points.meta({ title: "Comment on other people's posts" }),
    downvote: points.meta({ title: "Vote down" }),
    edit: points.meta({ title: "Edit other people's posts" }),
    close: points.meta({ title: "Vote to close or reopen, and merge" }),
  })
  .meta({
    title: "Privileges",
    description: "The reputation points that each action needs. Space admins need none.",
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
