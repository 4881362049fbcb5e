import { z } from "zod";
import { id } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { deletePost, listDeleted, restorePost } from "../../qa/deleting.ts";
import { POST_KINDS } from "../../qa/posts.ts";
import type { Qa } from "../../qa/qa.ts";
import { EmptyState, Notice, RelativeTime } from "../components.tsx";
import type { PageGuards } from "../guards.ts";
import { ORG, orgPath } from "../paths.ts";
import { redirect } from "../responses.ts";
import { Excerpt, listPage, listQuery, PagedList } from "./lists.tsx";
import { postAction, threadPath } from "./paths.ts";

export function deletingRoutes(qa: Qa, { signedIn: guard }: PageGuards): Route[] {
  const button = { method: "POST", guard, params: z.object({ id }) } as const;
  const ofPosts = POST_KINDS.flatMap((kind) => [
    route({
      ...button,
      path: `${ORG}/${kind}s/:id/delete`,
      summary: `Delete the ${kind}`,
      query: z.object({ from: z.literal("flags").optional() }),
      async handle({ caller, params: { id }, query }) {
        await deletePost(qa, caller, { kind, id });
        return redirect(query.from ? orgPath(caller, "/flags") : orgPath(caller, "/deleted", { kind, id }));
      },
    }),
    route({
      ...button,
      path: `${ORG}/${kind}s/:id/restore`,
      summary: `Restore the deleted ${kind}`,
      handle: async ({ caller, params: { id } }) =>
        redirect(threadPath(caller, await restorePost(qa, caller, { kind, id }), id)),
    }),
  ]);
  return [
    ...ofPosts,
    route({
      method: "GET",
      path: `${ORG}/deleted`,
      summary: "The deleted posts that the person may restore, and an undo for the one just deleted",
      guard,
      query: listQuery.extend({ kind: z.enum(POST_KINDS).optional(), id: id.optional() }),
      async handle({ caller, query: { kind, id, ...paging } }) {
        const page = await listDeleted(qa, caller, paging);
        const current = orgPath(caller, "/deleted");
        const empty = (
          <EmptyState title="Nothing to restore">
            What you delete is kept here, with its votes and comments.
          </EmptyState>
        );
        return listPage(
          qa,
          caller,
          { title: "Deleted", current },
          <>
            {kind && id && (
              <Notice tone="success">
                <form class="row" method="post" action={postAction(caller, { kind, id }, "restore")}>
                  The {kind} is deleted. <button type="submit">Undo</button>
                </form>
              </Notice>
            )}
            <PagedList id="deleted" page={page} path={current} empty={empty}>
              {page.items.map((post) => (
                <li class="item">
                  <div>
                    <h2 class="item-title" dir="auto">
                      {post.question.title}
                    </h2>
                    <p class="meta">
                      {post.kind === "question" ? "Asked" : "Answered"}{" "}
                      <RelativeTime time={new Date(post.createdAt)} now={qa.clock()} />
                    </p>
                    <Excerpt text={post.excerpt} />
                  </div>
                  <form method="post" action={postAction(caller, post, "restore")}>
                    <button type="submit">Restore</button>
                  </form>
                </li>
              ))}
            </PagedList>
          </>,
        );
      },
    }),
  ];
}
