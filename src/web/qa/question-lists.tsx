import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import type { Marks } from "../../home/marks.ts";
import { tally } from "../../platform/collections.ts";
import { counted } from "../../platform/counted.ts";
import { id } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { MAX_TOPICS } from "../../qa/fields.ts";
import type { Qa } from "../../qa/qa.ts";
import { listQuestions, type QuestionFilter, type QuestionSummary } from "../../qa/question-lists.ts";
import { topicsInPath } from "../../qa/routes/lists.ts";
import { presentNames } from "../../qa/topic-aliases.ts";
import { EmptyState, RelativeTime } from "../components.tsx";
import { followButtonFor } from "../feeds/follow-button.tsx";
import type { PageGuards, Visitor } from "../guards.ts";
import { ORG, orgPath } from "../paths.ts";
import { listPage, listQuery, PagedList } from "./lists.tsx";
import { Icon, PersonLink, TopicBadges } from "./parts.tsx";
import { threadPath, topicsPath } from "./paths.ts";
import { asBrowser } from "./reader.ts";

const RELATED_TOPICS = 12;

function QuestionEntry({
  visitor,
  question,
  now,
}: {
  visitor: Visitor;
  question: QuestionSummary;
  now: number;
}): JSX.Element {
  const { id, title, space, author, topics, score, answerCount, acceptedAnswer, closed, createdAt } =
    question;
  return (
    <li class="item">
      <div>
        <h2 class="item-title" dir="auto">
          <a href={threadPath(visitor, id)}>{title}</a> {closed && <span class="badge warning">Closed</span>}
        </h2>
        <p class="meta">
          <PersonLink visitor={visitor} person={author} /> in{" "}
          <a href={orgPath(visitor, "/questions", { space: space.id })}>{space.name}</a> ·{" "}
          <RelativeTime time={new Date(createdAt)} now={now} />
        </p>
        <TopicBadges visitor={visitor} topics={topics} />
      </div>
      <div class="tallies meta">
        <span
          class={acceptedAnswer ? "badge success" : answerCount > 0 ? "badge" : undefined}
          title={acceptedAnswer ? "One is accepted" : undefined}
        >
          {acceptedAnswer && <Icon name="tick" />} {counted(answerCount, "answer")}
        </span>
        <span>{counted(score, "vote")}</span>
      </div>
    </li>
  );
}

/** The other topics of the listed questions, the most frequent first. */
function relatedTopics(questions: QuestionSummary[], chosen: string[]): string[] {
  const others = questions.flatMap(({ topics }) => topics).filter((topic) => !chosen.includes(topic));
  return tally(others)
    .slice(0, RELATED_TOPICS)
    .map(([topic]) => topic);
}

function TopicFilter({
  chosen,
  related,
  pathOf,
}: {
  chosen: string[];
  related: string[];
  pathOf(topics: string[]): string;
}): JSX.Element {
  const offered = chosen.length < MAX_TOPICS ? related : [];
  return (
    <nav class="topics filter" aria-label="Narrow by topic">
      {chosen.map((topic) => (
        <a
          class="badge"
          aria-current="true"
          aria-label={`Remove ${topic}`}
          href={pathOf(chosen.filter((other) => other !== topic))}
        >
          {topic} ×
        </a>
      ))}
      {offered.map((topic) => (
        <a class="badge" rel="nofollow" href={pathOf([...chosen, topic])}>
          + {topic}
        </a>
      ))}
    </nav>
  );
}

async function questionsPage(
  qa: Qa,
  marks: Marks,
  visitor: Visitor,
  filter: QuestionFilter,
): Promise<Response> {
  const reader = asBrowser(visitor);
  const { space, unanswered } = filter;
  const page = await listQuestions(qa, reader, filter);
  const asked = filter.topics ?? [];
  // An outsider must not learn what a private topic was renamed to.
  const topics = page.items[0] ? await presentNames(qa.db, visitor.org, asked) : asked;
  const pathOf = (topics: string[]): string =>
    topicsPath(visitor, topics, { space, unanswered: unanswered ? "true" : null });
  const spaceName = space && visitor.resident.access.spaces.get(space)?.name;
  const title = [
    unanswered ? "Unanswered questions" : "Questions",
    topics[0] && `about ${topics.join(" and ")}`,
    spaceName && `in ${spaceName}`,
  ];
  const [only] = topics.length === 1 ? topics : [];
  const follow = only && (await followButtonFor(marks, visitor, { kind: "topic", id: only }));
  const ask = visitor.viewer && (
    <a class="button primary" href={orgPath(visitor, "/ask", { space, topics: topics.join(", ") })}>
      Ask a question
    </a>
  );
  const empty = unanswered ? (
    <EmptyState title="Nothing is waiting">Every open question here has an answer.</EmptyState>
  ) : (
    <EmptyState title="No questions yet">Whatever you are wondering, a colleague probably is too.</EmptyState>
  );
  const current = topicsPath(visitor, [], { unanswered: unanswered ? "true" : null });
  return listPage(
    qa,
    visitor,
    { title: title.filter(Boolean).join(" "), current, actions: [follow, ask] },
    <>
      <TopicFilter chosen={topics} related={relatedTopics(page.items, topics)} pathOf={pathOf} />
      <PagedList id="questions" page={page} path={pathOf(topics)} empty={empty}>
        {page.items.map((question) => (
          <QuestionEntry visitor={visitor} question={question} now={qa.clock()} />
        ))}
      </PagedList>
    </>,
  );
}

export function questionListRoutes(qa: Qa, guards: PageGuards, marks: Marks): Route[] {
  const query = listQuery.extend({ space: id.optional(), unanswered: z.stringbool().optional() });
  const list = { method: "GET", guard: guards.visitor, query } as const;
  return [
    route({
      ...list,
      path: `${ORG}/questions`,
      summary: "Questions, newest first",
      handle: ({ caller, query }) => questionsPage(qa, marks, caller, query),
    }),
    route({
      ...list,
      path: `${ORG}/questions/tagged/:topics`,
      summary: "Questions that have all the topics",
      params: z.object({ topics: z.string() }),
      handle: ({ caller, query, context }) =>
        questionsPage(qa, marks, caller, { ...query, topics: topicsInPath(context) }),
    }),
  ];
}
