import type { JSX } from "hono/jsx/jsx-runtime";
import type { Privilege } from "../../catalog/privilege-settings.ts";
import type { Viewer } from "../../permissions/viewer.ts";
import { kindOf, type PostName } from "../../qa/posts.ts";
import type { ShownPost } from "../../qa/reading/thread.ts";
import { Avatar, RelativeTime } from "../components.tsx";
import { CommentForm, Comments } from "./comments.tsx";
import { Icon, Markdown, PersonLink } from "./parts.tsx";
import { anchorOf, postAction, threadPath } from "./paths.ts";
import type { ThreadView } from "./thread-view.ts";
import { AcceptButton, explaining, Votes } from "./votes.tsx";

interface Props {
  view: ThreadView;
  post: ShownPost;
  name: PostName;
}

function Byline({ view: { visitor, thread, now }, post, name }: Props): JSX.Element {
  const edited = post.editedAt && (
    <>
      edited <RelativeTime time={new Date(post.editedAt)} now={now} />
    </>
  );
  return (
    <header class="byline meta">
      <Avatar name={post.author.name} />
      <strong>
        <PersonLink visitor={visitor} person={post.author} />
      </strong>
      <a href={threadPath(visitor, thread.id, post.id)}>
        {name.kind === "question" ? "asked" : "answered"}{" "}
        <RelativeTime time={new Date(post.createdAt)} now={now} />
      </a>
      {edited &&
        (visitor.viewer ? (
          <a href={postAction(visitor, name, "revisions")}>· {edited}</a>
        ) : (
          <span>· {edited}</span>
        ))}
      {thread.acceptedAnswer === post.id && (
        <span class="badge success">
          <Icon name="tick" /> Accepted
        </span>
      )}
    </header>
  );
}

function PostActions({ view, post, name, viewer }: Props & { viewer: Viewer }): JSX.Element {
  const { visitor, thread, lacking } = view;
  const isOwn = post.author.id === viewer.person.id;
  const pathTo = (action: string): string => postAction(visitor, name, action);
  /** Stands in for a control that the person has too few points for. */
  const locked = (privilege: Privilege, label: string) =>
    lacking.has(privilege) && <button {...explaining(privilege)}>{label}</button>;
  const closing = thread.closed ? "Reopen" : "Close";
  return (
    <div class="meta tools">
      {(!isOwn && locked("comment", "Comment")) || (
        <details>
          <summary>Comment</summary>
          <CommentForm draft={{ action: pathTo("comments"), fields: {} }} />
        </details>
      )}
      {viewer.holds("writer", thread.space.id) &&
        ((!isOwn && locked("edit", "Edit")) || <a href={pathTo("edit")}>Edit</a>)}
      {name.kind === "question" && (locked("close", closing) || <a href={pathTo("close")}>{closing}</a>)}
      {name.kind === "question" && viewer.holds("writer", thread.space.id) && !lacking.has("close") && (
        <a href={pathTo("merge")}>Merge</a>
      )}
      {!isOwn && <a href={pathTo("flag")}>Flag</a>}
      {(isOwn || viewer.holds("admin", thread.space.id)) && (
        <form method="post" action={pathTo("delete")}>
          <button type="submit">Delete</button>
        </form>
      )}
    </div>
  );
}

export function Post({ view, post }: Omit<Props, "name">): JSX.Element {
  const { visitor, thread, now } = view;
  const { viewer } = visitor;
  const name = { kind: kindOf(post.id, thread.id), id: post.id };
  const comments = view.comments.get(post.id);
  const mayAccept = name.kind === "answer" && thread.author.id === viewer?.person.id;
  return (
    <article id={anchorOf(post.id)} class={`post ${name.kind}`}>
      <div class="rail">
        <Votes view={view} post={post} />
        {mayAccept && <AcceptButton view={view} post={post} />}
      </div>
      <div>
        <Byline view={view} post={post} name={name} />
        <Markdown text={post.body} topics={thread.topics} />
        {comments?.items[0] && (
          <Comments visitor={visitor} post={name} space={thread.space.id} page={comments} now={now} />
        )}
        {viewer && <PostActions view={view} post={post} name={name} viewer={viewer} />}
      </div>
    </article>
  );
}
