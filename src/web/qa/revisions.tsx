import { diffWordsWithSpace } from "diff";
import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import { id, pagingQuery } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { listRevisions, type Revision } from "../../qa/editing.ts";
import { POST_KINDS, requirePost } from "../../qa/posts.ts";
import type { Qa } from "../../qa/qa.ts";
import { RelativeTime } from "../components.tsx";
import type { PageGuards } from "../guards.ts";
import { ORG } from "../paths.ts";
import { html } from "../responses.ts";
import { PagedList } from "./lists.tsx";
import { PersonLink, QaLayout } from "./parts.tsx";
import { postAction, threadPath } from "./paths.ts";

const REVISIONS_PER_PAGE = 10;
/** Comparing takes the square of this. A bigger change is shown as a rewrite. */
const MAX_CHANGED_WORDS = 500;

type Version = Pick<Revision, "title" | "topics" | "body">;

function asText({ title, topics, body }: Version): string {
  return [title, body, topics?.[0] && `Topics: ${topics.join(", ")}`].filter(Boolean).join("\n\n");
}

export function Changes({ before, after }: { before: Version; after: Version }): JSX.Element {
  const [old, text] = [asText(before), asText(after)];
  const changes = diffWordsWithSpace(old, text, { maxEditLength: MAX_CHANGED_WORDS }) ?? [
    { value: old, added: false, removed: true },
    { value: text, added: true, removed: false },
  ];
  return (
    <div class="changes" dir="auto">
      {changes.map(({ value, added, removed }) =>
        added ? <ins>{value}</ins> : removed ? <del>{value}</del> : value,
      )}
    </div>
  );
}

export function revisionRoutes(qa: Qa, { signedIn: guard }: PageGuards): Route[] {
  return POST_KINDS.map((kind) =>
    route({
      method: "GET",
      path: `${ORG}/${kind}s/:id/revisions`,
      summary: `What each edit of the ${kind} changed`,
      guard,
      params: z.object({ id }),
      query: pagingQuery.pick({ cursor: true }),
      async handle({ caller, params, query }) {
        const post = await requirePost(qa, caller, { kind, id: params.id });
        const page = await listRevisions(qa, caller, post, { ...query, limit: REVISIONS_PER_PAGE });
        const older = page.next
          ? (await listRevisions(qa, caller, post, { cursor: page.next, limit: 1 })).items
          : [];
        const versions = [...page.items, ...older];
        return html(
          <QaLayout title={`History of the ${kind}`} visitor={caller}>
            <div class="reading">
              <h1>History of the {kind}</h1>
              <p>
                <a href={threadPath(caller, post.question.id, post.id)}>{post.question.title}</a>
              </p>
              <PagedList id="revisions" page={page} path={postAction(caller, post, "revisions")}>
                {page.items.map((revision, index) => (
                  <li class="revision">
                    <p class="meta">
                      <strong>Revision {revision.revision}</strong> ·{" "}
                      <PersonLink visitor={caller} person={revision.editor} /> ·{" "}
                      <RelativeTime time={new Date(revision.createdAt)} now={qa.clock()} />
                    </p>
                    <Changes before={versions[index + 1] ?? revision} after={revision} />
                  </li>
                ))}
              </PagedList>
            </div>
          </QaLayout>,
        );
      },
    }),
  );
}
