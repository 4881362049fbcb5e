import type { JSX } from "hono/jsx/jsx-runtime";
import type { Story } from "../../following/entries.ts";
import type { QuestionChoice } from "../../home/topic-feed/order.ts";
import { whyText } from "../../home/topic-feed/present.ts";
import { RelativeTime } from "../components.tsx";
import { orgPath, webAddress } from "../paths.ts";
import { profilePath, threadPath, topicsPath } from "../qa/paths.ts";
import { type Followable, FollowButton } from "./follow-button.tsx";

// Nothing here depends on who is looking, so the home page can share the HTML.

export function QuestionItem({ orgId, choice }: { orgId: string; choice: QuestionChoice }): JSX.Element {
  const { id, title } = choice.item;
  return (
    <li class="item">
      <div>
        <p class="item-title" dir="auto">
          <a href={threadPath(orgId, id)}>{title}</a>
        </p>
        <p class="meta">{whyText(choice)}</p>
      </div>
    </li>
  );
}

const DEEDS = { page: "wrote", question: "asked", answer: "answered", post: "posted" };

function addressOf(orgId: string, { entry, item }: Story): string | undefined {
  if (entry.kind === "page")
    return webAddress(item.url) && orgPath(orgId, "/open", { page: item.id, from: "feed" });
  return entry.kind === "post" ? item.url : threadPath(orgId, item.id, entry.subject);
}

export function StoryItem(props: { orgId: string; story: Story; now: number; brief?: boolean }): JSX.Element {
  const { orgId, story, now, brief } = props;
  const { entry, item, author, body } = story;
  const href = addressOf(orgId, story);
  const time = <RelativeTime time={entry.at} now={now} />;
  return (
    <li class="item">
      <div>
        <p class="meta">
          <a class="doer" href={profilePath(orgId, author.id)}>
            <bdi>{author.name}</bdi>
          </a>{" "}
          {DEEDS[entry.kind]}
          {!brief && (
            <>
              {" in "}
              <bdi>{item.space.name}</bdi>
            </>
          )}
          {" · "}
          {entry.kind === "post" ? <a href={href}>{time}</a> : time}
        </p>
        {entry.kind === "post" ? (
          <p class="said" dir="auto">
            {brief ? item.title : body}
          </p>
        ) : (
          <p class="item-title" dir="auto">
            {href ? <a href={href}>{item.title}</a> : item.title}
          </p>
        )}
        {entry.kind === "answer" && !brief && (
          <p class="excerpt" dir="auto">
            {body}
          </p>
        )}
      </div>
    </li>
  );
}

export function FollowItem(
  props: Followable & { orgId: string; name: string; followed: boolean },
): JSX.Element {
  const { orgId, kind, id, name } = props;
  return (
    <li>
      <a href={kind === "topic" ? topicsPath(orgId, [id]) : profilePath(orgId, id)} dir="auto">
        {name}
      </a>
      <FollowButton {...props} />
    </li>
  );
}
