import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import { type Comment, commentBody } from "../../ingest/comments.ts";
import { id, pagingQuery } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import type { Page } from "../../platform/keyset.ts";
import { comment, commentsOn, deleteComment, editComment } from "../../qa/commenting.ts";
import { POST_KINDS, type PostName, requirePost } from "../../qa/posts.ts";
import type { Qa } from "../../qa/qa.ts";
import { Field, HiddenFields, RelativeTime } from "../components.tsx";
import { readForm } from "../forms.ts";
import type { PageGuards, Visitor } from "../guards.ts";
import { ORG, orgPath } from "../paths.ts";
import { html, redirect } from "../responses.ts";
import { draftRoute } from "./drafts.tsx";
import { type Draft, DraftForm, TextArea } from "./editor.tsx";
import { Markdown, PersonLink, QaLayout } from "./parts.tsx";
import { anchorOf, postAction, threadPath } from "./paths.ts";
import { asReader } from "./reader.ts";
import { COMMENTS_PER_PAGE } from "./thread-view.ts";

export function CommentForm({ draft }: { draft: Draft }): JSX.Element {
  const { post, body } = draft.fields;
  return (
    <DraftForm draft={draft}>
      <HiddenFields values={{ post }} />
      <Field label="Your comment">
        <TextArea name="body" text={body} rows={3} required />
      </Field>
      <button type="submit">{post ? "Save comment" : "Add comment"}</button>
    </DraftForm>
  );
}

interface Props {
  visitor: Visitor;
  post: PostName;
  space: string;
  now: number;
}

function CommentEntry({ visitor, post, space, now, comment }: Props & { comment: Comment }): JSX.Element {
  const { id, author, body, createdAt, editedAt } = comment;
  const isOwn = author.id === visitor.viewer?.person.id;
  const actionOf = (verb: string) =>
    orgPath(visitor, `/questions/comments/${encodeURIComponent(id)}/${verb}`);
  return (
    <li>
      <Markdown text={body} />
      <div class="meta tools">
        <PersonLink visitor={visitor} person={author} />
        <RelativeTime time={new Date(createdAt)} now={now} />
        {editedAt && <span>edited</span>}
        {isOwn && (
          <details>
            <summary>Edit</summary>
            <CommentForm draft={{ action: actionOf("edit"), fields: { post: post.id, body } }} />
          </details>
        )}
        {(isOwn || visitor.viewer?.holds("admin", space)) && (
          <details>
            <summary>Delete</summary>
            <form method="post" action={actionOf("delete")}>
              <button type="submit" class="danger" name="post" value={post.id}>
                Delete this comment for good
              </button>
            </form>
          </details>
        )}
      </div>
    </li>
  );
}

export function Comments({ page, ...props }: Props & { page: Page<Comment> }): JSX.Element {
  const id = `comments-${anchorOf(props.post.id)}`;
  return (
    <>
      <ul id={id} class="remarks" aria-label="Comments">
        {page.items.map((comment) => (
          <CommentEntry {...props} comment={comment} />
        ))}
      </ul>
      {page.next && (
        <a
          class="button quiet"
          data-append={id}
          href={`${postAction(props.visitor, props.post, "comments")}?cursor=${page.next}`}
        >
          More comments
        </a>
      )}
    </>
  );
}

export function commentRoutes(qa: Qa, guards: PageGuards): Route[] {
  const guard = guards.signedIn;
  const params = z.object({ id });
  const composer = { title: "Comment", Form: CommentForm };
  const ofPosts = POST_KINDS.flatMap((kind) => [
    route({
      method: "GET",
      path: `${ORG}/${kind}s/:id/comments`,
      summary: `Further comments on the ${kind}`,
      guard: guards.visitor,
      params,
      query: pagingQuery.pick({ cursor: true }),
      async handle({ caller: visitor, params, query }) {
        const reader = asReader(visitor);
        const { question, ...post } = await requirePost(qa, reader, { kind, id: params.id });
        const page = await commentsOn(qa, reader, post, { ...query, limit: COMMENTS_PER_PAGE });
        return html(
          <QaLayout title="Comments" visitor={visitor}>
            <h1>Comments</h1>
            <a href={threadPath(visitor, question.id, post.id)}>{question.title}</a>
            <Comments visitor={visitor} post={post} space={question.space.id} page={page} now={qa.clock()} />
          </QaLayout>,
        );
      },
    }),
    draftRoute({
      path: `${ORG}/${kind}s/:id/comments`,
      summary: `Comment on the ${kind}`,
      guard,
      composer,
      input: z.strictObject({ body: commentBody }),
      submit: async ({ caller, id, input, key }) =>
        threadPath(caller, (await comment(qa, caller, { kind, id }, input.body, key)).question, id),
    }),
  ]);
  return [
    ...ofPosts,
    draftRoute({
      path: `${ORG}/questions/comments/:id/edit`,
      summary: "Edit one's comment on a question or an answer",
      guard,
      composer,
      input: z.strictObject({ body: commentBody, post: id }),
      submit: async ({ caller, id, input }) =>
        threadPath(caller, await editComment(qa, caller, id, input.body), input.post),
    }),
    route({
      method: "POST",
      path: `${ORG}/questions/comments/:id/delete`,
      summary: "Delete a comment on a question or an answer",
      guard,
      params,
      body: z.strictObject({ post: id }),
      readBody: readForm,
      handle: async ({ caller, params, body }) =>
        redirect(threadPath(caller, await deleteComment(qa, caller, params.id), body.post)),
    }),
  ];
}
