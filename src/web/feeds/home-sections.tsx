import { randomUUID } from "node:crypto";
import type { JSX } from "hono/jsx/jsx-runtime";
import { LRUCache } from "lru-cache";
import type { Story } from "../../following/entries.ts";
import type { Feeds } from "../../following/routes.ts";
import { unlessItFails } from "../../home/sections.ts";
import type { QuestionChoice } from "../../home/topic-feed/order.ts";
import type { QuestionCandidate } from "../../home/topic-feed/topic-lists.ts";
import type { Item } from "../../permissions/item-index.ts";
import { orgIdOf, type Resident } from "../../permissions/permissions.ts";
import type { Viewer } from "../../permissions/viewer.ts";
import { MINUTE } from "../../platform/clock.ts";
import { ensure } from "../../platform/collections.ts";
import { Notice } from "../components.tsx";
import type { SignedIn } from "../guards.ts";
import type { HomeSection } from "../home/section.ts";
import { orgPath } from "../paths.ts";
import { writableSpaces } from "../qa/ask.tsx";
import { bytesOf } from "../responses.ts";
import { FollowItem, QuestionItem, StoryItem } from "./entries.tsx";
import { PostForm } from "./posts.tsx";

const QUESTIONS = { limit: 4 };
const STORIES = { limit: 4, sort: "latest" } as const;
const TOPICS = 4;
/** With more spaces to choose from, the form would outweigh the page, and a link stands in for it. */
const MAX_SPACES_IN_FORM = 25;

const opening = (title: JSX.Element | string): string => `<section class="feed">${<h2>{title}</h2>}`;

const ITEMS = bytesOf('<ul class="items">');
const END = bytesOf("</ul></section>");
const COULD_ANSWER = bytesOf(`${opening("You could answer this")}<ul class="items">`);
const TO_FOLLOW = bytesOf(`${opening("Topics to follow")}<ul class="follows">`);
const NO_STORIES = bytesOf(<li class="meta">Follow colleagues to see what they write.</li>);
const LEFT_OUT = [bytesOf(<Notice tone="warning">A feed is not available just now.</Notice>)];

function sharedPieces(caller: SignedIn) {
  const orgId = orgIdOf(caller);
  const linked = (path: string, title: string) =>
    bytesOf(opening(<a href={orgPath(orgId, path)}>{title}</a>));
  return {
    orgId,
    questions: linked("/feed/topics", "Questions for you"),
    following: linked("/feed/following", "Following"),
    topics: new LRUCache<string, Uint8Array>({ max: 100 }),
  };
}

/** The form, cut where each response puts a key of its own. */
function postForm(caller: SignedIn): Uint8Array[] {
  const spaces = writableSpaces(caller).length;
  if (spaces === 0) return [];
  if (spaces > MAX_SPACES_IN_FORM) {
    const link = (
      <a class="button posting" href={orgPath(caller, "/feed/following")}>
        Write a post
      </a>
    );
    return [bytesOf(link)];
  }
  const key = randomUUID();
  const form = (
    <details class="posting">
      <summary class="button">Write a post</summary>
      <PostForm draft={{ action: orgPath(caller, "/posts"), fields: { key }, visitor: caller }} />
    </details>
  );
  return String(form).split(key).map(bytesOf);
}

/** Both feeds in brief, from pieces that are kept for as long as what they show is unchanged. */
export function feedSections({ topicFeed, followingFeed, clock, log }: Feeds): HomeSection {
  const shared = new WeakMap<Resident, ReturnType<typeof sharedPieces>>();
  const forms = new WeakMap<Viewer, Uint8Array[]>();
  const keptQuestions = new WeakMap<
    QuestionCandidate,
    { item: Item; html: Partial<Record<string, Uint8Array>> }
  >();
  const keptStories = new WeakMap<Story, { minute: number; html: Uint8Array }>();

  function questionHtml(orgId: string, choice: QuestionChoice): Uint8Array {
    const { item, candidate, reason } = choice;
    let kept = keptQuestions.get(candidate);
    if (kept?.item !== item) {
      kept = { item, html: {} };
      keptQuestions.set(candidate, kept);
    }
    kept.html[reason] ??= bytesOf(<QuestionItem orgId={orgId} choice={choice} />);
    return kept.html[reason];
  }

  function storyHtml(orgId: string, story: Story, now: number): Uint8Array {
    const minute = Math.floor(now / MINUTE);
    let kept = keptStories.get(story);
    if (kept?.minute !== minute) {
      kept = { minute, html: bytesOf(<StoryItem orgId={orgId} story={story} now={now} brief />) };
      keptStories.set(story, kept);
    }
    return kept.html;
  }

  return async (caller) => {
    const [questions, following] = await Promise.all([
      unlessItFails("questions", topicFeed(caller, QUESTIONS), log),
      unlessItFails("following", followingFeed(caller, STORIES), log),
    ]);
    const kept = shared.getOrInsertComputed(caller.resident, () => sharedPieces(caller));
    const { orgId, topics } = kept;
    const pieces = questions && following ? [] : [...LEFT_OUT];

    if (questions?.couldAnswer[0])
      pieces.push(COULD_ANSWER, questionHtml(orgId, questions.couldAnswer[0]), END);
    if (questions?.choices[0]) {
      pieces.push(kept.questions, ITEMS);
      for (const choice of questions.choices)
        if (choice.item !== questions.couldAnswer[0]?.item) pieces.push(questionHtml(orgId, choice));
      pieces.push(END);
    }
    if (questions?.suggestedTopics[0]) {
      pieces.push(TO_FOLLOW);
      for (const id of questions.suggestedTopics.slice(0, TOPICS)) {
        const render = () =>
          bytesOf(<FollowItem orgId={orgId} kind="topic" id={id} name={id} followed={false} />);
        pieces.push(ensure(topics, id, render));
      }
      pieces.push(END);
    }
    if (following) {
      const [form, afterKey] = forms.getOrInsertComputed(caller.viewer, () => postForm(caller));
      pieces.push(kept.following);
      if (form) pieces.push(form);
      if (afterKey) pieces.push(Buffer.from(randomUUID()), afterKey);
      pieces.push(ITEMS);
      const now = clock();
      for (const story of following.stories) pieces.push(storyHtml(orgId, story, now));
      if (following.stories.length === 0) pieces.push(NO_STORIES);
      pieces.push(END);
    }
    return pieces;
  };
}
