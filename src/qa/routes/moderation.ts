import { z } from "zod";
import type { Guards } from "../../identity/guards.ts";
import { id, pageOf, pagingQuery } from "../../platform/fields.ts";
import { API, type Route, route } from "../../platform/http/route.ts";
import { closeRequest, closingSchema, voteToClose, voteToReopen } from "../closing.ts";
import { deletedPost, listDeleted } from "../deleting.ts";
import { dismissFlags, flag, flaggedPost, flagReason, listFlags } from "../flags.ts";
import { mergeQuestions } from "../merging.ts";
import { POST_KINDS } from "../posts.ts";
import type { Qa } from "../qa.ts";

export function moderationRoutes(qa: Qa, guards: Guards): Route[] {
  const action = { method: "POST", guard: guards.person, params: z.object({ id }) } as const;
  const list = { method: "GET", guard: guards.person, query: pagingQuery } as const;
  return [
    route({
      ...action,
      path: `${API}/questions/:id/close`,
      summary: "Vote to close a question; three votes or a space admin decide",
      body: closeRequest,
      returns: closingSchema,
      handle: ({ caller, params, body }) => voteToClose(qa, caller, params.id, body),
    }),
    route({
      ...action,
      path: `${API}/questions/:id/reopen`,
      summary: "Vote to reopen a question; three votes or a space admin decide",
      returns: closingSchema,
      handle: ({ caller, params }) => voteToReopen(qa, caller, params.id),
    }),
    route({
      ...action,
      path: `${API}/questions/:id/merge`,
      summary: "Merge a duplicate into another question of its space",
      body: z.strictObject({ into: id }),
      returns: z.object({ into: id }),
      handle: async ({ caller, params, body }) => ({
        into: await mergeQuestions(qa, caller, params.id, body.into),
      }),
    }),
    ...POST_KINDS.flatMap((kind) => [
      route({
        ...action,
        path: `${API}/${kind}s/:id/flags`,
        summary: `Flag the ${kind} for the space's admins`,
        body: z.strictObject({ reason: flagReason }),
        handle: async ({ caller, params: { id }, body }) =>
          void (await flag(qa, caller, { kind, id }, body.reason)),
      }),
      route({
        ...action,
        method: "DELETE",
        path: `${API}/${kind}s/:id/flags`,
        summary: `Dismiss the ${kind}'s flags, as a space admin`,
        handle: ({ caller, params: { id } }) => dismissFlags(qa, caller, { kind, id }),
      }),
    ]),
    route({
      ...list,
      path: `${API}/flags`,
      summary: "Flagged posts in the spaces that the person administers, longest waiting first",
      returns: pageOf(flaggedPost),
      handle: ({ caller, query }) => listFlags(qa, caller, query),
    }),
    route({
      ...list,
      path: `${API}/deleted-posts`,
      summary: "Deleted questions and answers that the person may restore",
      returns: pageOf(deletedPost),
      handle: ({ caller, query }) => listDeleted(qa, caller, query),
    }),
  ];
}
