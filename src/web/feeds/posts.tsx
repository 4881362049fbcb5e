import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import {
  createPost,
  deletePost,
  MAX_POST_LENGTH,
  mayDelete,
  newPost,
  readPost,
} from "../../following/posts.ts";
import type { Feeds } from "../../following/routes.ts";
import { inDigits } from "../../platform/counted.ts";
import { id } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { Field, RelativeTime } from "../components.tsx";
import type { PageGuards } from "../guards.ts";
import { Layout } from "../layout.tsx";
import { ORG, orgPath } from "../paths.ts";
import { SpaceField } from "../qa/ask.tsx";
import { draftRoute } from "../qa/drafts.tsx";
import { type Draft, DraftForm, TextArea } from "../qa/editor.tsx";
import { PersonLink } from "../qa/parts.tsx";
import { html, redirect } from "../responses.ts";

export function PostForm({ draft }: { draft: Draft }): JSX.Element {
  return (
    <DraftForm draft={draft}>
      <Field label="Your post" hint={`Plain text, up to ${inDigits(MAX_POST_LENGTH)} characters.`}>
        <TextArea name="body" text={draft.fields.body} rows={3} required />
      </Field>
      <SpaceField draft={draft} hint="Your followers see it if they may read the space." />
      <button type="submit" class="primary">
        Post
      </button>
    </DraftForm>
  );
}

export function postRoutes(feeds: Feeds, { signedIn: guard }: PageGuards): Route[] {
  const params = z.object({ id });
  return [
    draftRoute({
      path: `${ORG}/posts`,
      summary: "Write a short post",
      guard,
      composer: { title: "Write a post", Form: PostForm },
      input: newPost,
      async submit({ caller, input, key }) {
        await createPost(feeds, caller, input, key);
        return orgPath(caller, "/feed/following");
      },
    }),
    route({
      method: "GET",
      path: `${ORG}/posts/:id`,
      summary: "A short post",
      guard,
      params,
      async handle({ caller, params }) {
        const post = await readPost(feeds.db, caller, params.id);
        const title = `A post by ${post.author.name}`;
        return html(
          <Layout title={title} visitor={caller} section="following" narrow assets={["feeds.css"]}>
            <h1 dir="auto">{title}</h1>
            <article class="card">
              <p class="meta">
                <PersonLink visitor={caller} person={post.author} /> posted in <bdi>{post.space.name}</bdi> ·{" "}
                <RelativeTime time={new Date(post.createdAt)} now={feeds.clock()} />
              </p>
              <p class="said" dir="auto">
                {post.body}
              </p>
            </article>
            {mayDelete(caller, post) && (
              <details>
                <summary>Delete this post</summary>
                <form class="stack" method="post" action={orgPath(caller, `/posts/${post.id}/delete`)}>
                  <button type="submit" class="danger">
                    Delete for good
                  </button>
                </form>
              </details>
            )}
          </Layout>,
        );
      },
    }),
    route({
      method: "POST",
      path: `${ORG}/posts/:id/delete`,
      summary: "Delete a short post",
      guard,
      params,
      async handle({ caller, params }) {
        await deletePost(feeds, caller, params.id);
        return redirect(orgPath(caller, "/feed/following"));
      },
    }),
  ];
}
