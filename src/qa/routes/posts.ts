import { z } from "zod";
import type { Guards } from "../../identity/guards.ts";
import { commentBody, commentSchema } from "../../ingest/comments.ts";
import { id, pageOf, pagingQuery } from "../../platform/fields.ts";
import { idempotencyKey } from "../../platform/http/idempotency.ts";
import { API, type Route, route } from "../../platform/http/route.ts";
import { comment, commentsOn, deleteComment, editComment } from "../commenting.ts";
import { deletePost, restorePost } from "../deleting.ts";
import { editPost, listRevisions, POST_EDITS, revisionSchema } from "../editing.ts";
import { MAX_POST_BYTES } from "../fields.ts";
import { POST_KINDS, type PostKind } from "../posts.ts";
import type { Qa } from "../qa.ts";

const params = z.object({ id });
const commentInput = z.strictObject({ body: commentBody });

function routesOfKind(qa: Qa, guards: Guards, kind: PostKind): Route[] {
  const path = `${API}/${kind}s/:id`;
  const common = { guard: guards.person, params };
  return [
    route({
      ...common,
      method: "PATCH",
      path,
      summary: `Edit the ${kind}; with \`revision\`, only if nobody has edited it since`,
      body: POST_EDITS[kind],
      maxBodyBytes: MAX_POST_BYTES,
      returns: z.object({ id, question: id, revision: z.number() }),
      handle: ({ caller, params: { id }, body }) => editPost(qa, caller, { kind, id }, body),
    }),
    route({
      ...common,
      method: "GET",
      path: `${path}/revisions`,
      summary: `The ${kind}'s revisions, newest first`,
      query: pagingQuery,
      returns: pageOf(revisionSchema),
      handle: ({ caller, params: { id }, query }) => listRevisions(qa, caller, { kind, id }, query),
    }),
    route({
      ...common,
      method: "DELETE",
      path,
      summary: `Delete the ${kind}`,
      handle: async ({ caller, params: { id } }) => void (await deletePost(qa, caller, { kind, id })),
    }),
    route({
      ...common,
      method: "POST",
      path: `${path}/restore`,
      summary: `Restore the deleted ${kind}`,
      handle: async ({ caller, params: { id } }) => void (await restorePost(qa, caller, { kind, id })),
    }),
    route({
      ...common,
      method: "GET",
      path: `${path}/comments`,
      summary: `The ${kind}'s comments, oldest first`,
      query: pagingQuery,
      returns: pageOf(commentSchema),
      handle: ({ caller, params: { id }, query }) => commentsOn(qa, caller, { kind, id }, query),
    }),
    route({
      ...common,
      method: "POST",
      path: `${path}/comments`,
      summary: `Comment on the ${kind}`,
      body: commentInput,
      status: 201,
      idempotent: true,
      returns: commentSchema.extend({ question: id }),
      handle: ({ caller, params: { id }, body, context }) =>
        comment(qa, caller, { kind, id }, body.body, idempotencyKey(context)),
    }),
  ];
}

export function postRoutes(qa: Qa, guards: Guards): Route[] {
  const onComment = { path: `${API}/comments/:id`, guard: guards.person, params };
  return [
    ...POST_KINDS.flatMap((kind) => routesOfKind(qa, guards, kind)),
    route({
      ...onComment,
      method: "PATCH",
      summary: "Edit the person's own comment",
      body: commentInput,
      handle: async ({ caller, params, body }) => void (await editComment(qa, caller, params.id, body.body)),
    }),
    route({
      ...onComment,
      method: "DELETE",
      summary: "Delete a comment, as its author or a space admin",
      handle: async ({ caller, params }) => void (await deleteComment(qa, caller, params.id)),
    }),
  ];
}
