import type { JSX } from "hono/jsx/jsx-runtime";
import { counted } from "../../platform/counted.ts";
import { VOTES_TO_CLOSE } from "../../qa/closing.ts";
import { Notice, RelativeTime, Tabs } from "../components.tsx";
import type { Visitor } from "../guards.ts";
import { orgPath } from "../paths.ts";
import { CLOSE_LABELS } from "./closing.tsx";
import { BodyField, type Draft, DraftForm, SendButtons } from "./editor.tsx";
import { plainText } from "./markdown.ts";
import { QaLayout, TopicBadges } from "./parts.tsx";
import { postAction, threadPath } from "./paths.ts";
import { Post } from "./post.tsx";
import type { ThreadPageQuery, ThreadView } from "./thread-view.ts";
import { Explanations } from "./votes.tsx";

const SORTS = [
  ["best", "Best"],
  ["votes", "Votes"],
  ["newest", "Newest"],
] as const;

const DESCRIPTION_LENGTH = 200;

export function AnswerForm({ draft }: { draft: Draft }): JSX.Element {
  return (
    <DraftForm draft={draft}>
      <BodyField draft={draft} label="Your answer" required />
      <SendButtons label="Post answer" />
    </DraftForm>
  );
}

function State({ view: { visitor, thread, original, closeVotes, now } }: { view: ThreadView }): JSX.Element {
  const { closed } = thread;
  const isVoter = closeVotes.some(({ person }) => person === visitor.viewer?.person.id);
  return (
    <>
      {closed && (
        <Notice tone="warning">
          <strong>
            Closed <RelativeTime time={new Date(closed.at)} now={now} />.
          </strong>{" "}
          {closed.reason !== "other" && CLOSE_LABELS.get(closed.reason)} It takes no new answers.{" "}
          {original && (
            <>
              See <a href={threadPath(visitor, original.id)}>{original.title}</a>
            </>
          )}
        </Notice>
      )}
      {closeVotes.length > 0 && (
        <Notice>
          {closeVotes.length} of {VOTES_TO_CLOSE} votes to {closed ? "reopen" : "close"} this question
          {isVoter && ", yours included"}.
        </Notice>
      )}
    </>
  );
}

function Answers({ view }: { view: ThreadView }): JSX.Element {
  const { visitor, thread, query } = view;
  const pathWith = ({ sort, ...rest }: ThreadPageQuery): string =>
    orgPath(visitor, `/questions/${encodeURIComponent(thread.id)}`, {
      ...rest,
      sort: sort === "best" ? null : sort,
    });
  return (
    <section>
      <div id="answers-heading" class="answers-heading">
        <h2>{thread.answerCount > 0 ? counted(thread.answerCount, "answer") : "No answers yet"}</h2>
        {thread.answerCount > 1 && (
          <Tabs
            label="Order of answers"
            of={SORTS.map(([sort, name]) => ({
              name,
              href: `${pathWith({ sort })}#answers-heading`,
              current: sort === query.sort,
            }))}
          />
        )}
      </div>
      <div id="answers">
        {thread.answers.map((post) => (
          <Post view={view} post={post} />
        ))}
      </div>
      {thread.next && (
        <a
          class="button more"
          data-append="answers"
          href={`${pathWith({ ...query, cursor: thread.next })}#answers-heading`}
        >
          More answers
        </a>
      )}
    </section>
  );
}

function SignInLink({
  visitor,
  next,
  label,
}: {
  visitor: Visitor;
  next: string;
  label: string;
}): JSX.Element {
  return (
    <a class="button primary" href={orgPath(visitor, "/sign-in", { next })}>
      {label}
    </a>
  );
}

function Reply({ view: { visitor, thread } }: { view: ThreadView }): JSX.Element {
  if (!visitor.viewer)
    return <SignInLink visitor={visitor} next={thread.url} label="Sign in to answer or vote" />;
  if (!visitor.viewer.holds("writer", thread.space.id)) {
    return <p class="muted">Answering needs the role writer in {thread.space.name}.</p>;
  }
  const action = postAction(visitor, { kind: "question", id: thread.id }, "answers");
  return <AnswerForm draft={{ action, fields: {} }} />;
}

export function QuestionPage({ view, origin }: { view: ThreadView; origin: string }): JSX.Element {
  const { visitor, thread } = view;
  const head = !visitor.viewer && (
    <>
      <link rel="canonical" href={origin + threadPath(visitor, thread.id)} />
      <link rel="sitemap" type="application/xml" href={origin + orgPath(visitor, "/sitemap.xml")} />
      <meta name="description" content={plainText(thread.body.slice(0, DESCRIPTION_LENGTH))} />
    </>
  );
  return (
    <QaLayout title={thread.title} visitor={visitor} head={head}>
      <div class="reading">
        <nav class="meta" aria-label="Place">
          <a href={orgPath(visitor, "/questions")}>Questions</a> /{" "}
          <a href={orgPath(visitor, "/questions", { space: thread.space.id })}>{thread.space.name}</a>
        </nav>
        <h1 dir="auto">{thread.title}</h1>
        <TopicBadges visitor={visitor} topics={thread.topics} />
        <State view={view} />
        <Post view={view} post={thread} />
        {(thread.answerCount > 0 || !thread.closed) && <Answers view={view} />}
        {!thread.closed && (
          <div class="reply">
            <Reply view={view} />
          </div>
        )}
        {visitor.viewer && <Explanations view={view} />}
      </div>
    </QaLayout>
  );
}

/** The same whether the question is private or missing. */
export function NotPublicPage({ visitor, next }: { visitor: Visitor; next: string }): JSX.Element {
  return (
    <QaLayout title="Nothing here" visitor={visitor} narrow>
      <h1>Nothing here</h1>
      <p class="muted">
        There is no public question at this address. If a colleague sent you, sign in to read it.
      </p>
      <SignInLink visitor={visitor} next={next} label="Sign in" />
    </QaLayout>
  );
}
