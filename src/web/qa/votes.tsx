import type { JSX } from "hono/jsx/jsx-runtime";
import type { Privilege } from "../../catalog/privilege-settings.ts";
import { kindOf } from "../../qa/posts.ts";
import type { ShownPost } from "../../qa/reading/thread.ts";
import { Icon } from "./parts.tsx";
import { anchorOf, postAction } from "./paths.ts";
import type { ThreadView } from "./thread-view.ts";

type Reason = Privilege | "own";

/** Turns a button into one that says why it does nothing. That needs no script. */
export function explaining(reason: Reason) {
  return { type: "button", popovertarget: `why-${reason}`, "data-locked": "" } as const;
}

export function Explanations({ view }: { view: ThreadView }): JSX.Element {
  const reasons = [...view.lacking, ["own", "You cannot vote on your own post."]];
  return (
    <>
      {reasons.map(([reason, words]) => (
        <div id={`why-${reason}`} class="toast" popover="auto" role="status">
          {words}
        </div>
      ))}
    </>
  );
}

interface Props {
  view: ThreadView;
  post: ShownPost;
}

function VoteButton({ view, post, way }: Props & { way: "up" | "down" }): JSX.Element {
  const dir = way === "up" ? 1 : -1;
  const isCast = post.myVote === dir;
  const isOwn = post.author.id === view.visitor.viewer?.person.id;
  const isLacking = !isCast && view.lacking.has(`${way}vote`);
  const locked = isOwn ? explaining("own") : isLacking && explaining(`${way}vote`);
  return (
    <button
      type="submit"
      name={way}
      value={isCast ? 0 : dir}
      aria-label={`Vote ${way}`}
      aria-pressed={String(isCast)}
      {...locked}
    >
      <Icon name={way} />
    </button>
  );
}

export function Votes({ view, post }: Props): JSX.Element {
  const { visitor, thread } = view;
  const score = (
    <output class="score" aria-label="Score" title={`${post.up} up, ${post.down} down`}>
      {post.score}
    </output>
  );
  if (!visitor.viewer) return <div class="votes">{score}</div>;
  const id = `votes-${anchorOf(post.id)}`;
  const action = postAction(visitor, { kind: kindOf(post.id, thread.id), id: post.id }, "vote");
  return (
    <form id={id} class="votes" method="post" action={action} data-swap={id}>
      <VoteButton view={view} post={post} way="up" />
      {score}
      <VoteButton view={view} post={post} way="down" />
    </form>
  );
}

export function AcceptButton({ view: { visitor, thread }, post }: Props): JSX.Element {
  const isAccepted = thread.acceptedAnswer === post.id;
  return (
    <form method="post" action={postAction(visitor, { kind: "question", id: thread.id }, "accept")}>
      <button
        type="submit"
        class="accept"
        name="answer"
        value={isAccepted ? "" : post.id}
        aria-label="Accept this answer"
        title={isAccepted ? "Take the acceptance back" : "Accept this answer"}
        aria-pressed={String(isAccepted)}
      >
        <Icon name="tick" />
      </button>
    </form>
  );
}
