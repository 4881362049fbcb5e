import type { Context } from "hono";
import { z } from "zod";
import { Problem } from "../platform/problem.ts";

/** A route's `readBody` for an HTML form. A name that repeats, or ends in `[]`, becomes a list. */
export async function readForm(context: Context): Promise<unknown> {
  return context.req.parseBody({ all: true }).catch(() => {
    throw new Problem(400, "The body must be an HTML form.");
  });
}

/** A browser sends nothing for a box that is not ticked. */
export const checkbox = z.stringbool().default(false);

/** The page that a form returns to. It goes through `returnPath` before it is used. */
export const returnField = z.string().max(10_000).optional();
