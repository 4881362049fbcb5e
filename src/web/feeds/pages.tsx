import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import { followingQuery } from "../../following/feed.ts";
import { followedPeople, followedTopics, followPerson, followTopic } from "../../following/follows.ts";
import type { Feeds } from "../../following/routes.ts";
import type { Home } from "../../home/home.ts";
import { UNKNOWN_AUTHOR } from "../../permissions/item-index.ts";
import { orgIdOf } from "../../permissions/permissions.ts";
import { inDigits } from "../../platform/counted.ts";
import { id, type Named, pagingQuery } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import type { Paging } from "../../platform/keyset.ts";
import { EmptyState, Tabs } from "../components.tsx";
import { readForm } from "../forms.ts";
import type { PageGuards, SignedIn } from "../guards.ts";
import { ORG, orgPath } from "../paths.ts";
import { writableSpaces } from "../qa/ask.tsx";
import { listPage, PagedList } from "../qa/lists.tsx";
import { QaLayout } from "../qa/parts.tsx";
import { html, redirect } from "../responses.ts";
import { FollowItem, QuestionItem, StoryItem } from "./entries.tsx";
import { type Followable, FollowButton } from "./follow-button.tsx";
import { PostForm } from "./posts.tsx";

type Services = Feeds & { uncountedHome: Home };

const SUGGESTED_PEOPLE = 5;
const LISTED_PEOPLE = 50;

const followingPageQuery = followingQuery.extend({ people: z.literal("all").optional() });

function FollowList(props: {
  caller: SignedIn;
  title: string;
  kind: Followable["kind"];
  listed: Named[];
  followed: boolean;
}): JSX.Element | null {
  const { caller, title, kind, listed, followed } = props;
  if (listed.length === 0) return null;
  return (
    <section class="feed">
      <h2>{title}</h2>
      <ul class="follows">
        {listed.map(({ id, name }) => (
          <FollowItem orgId={orgIdOf(caller)} kind={kind} id={id} name={name} followed={followed} />
        ))}
      </ul>
    </section>
  );
}

async function topicsPage(feeds: Feeds, caller: SignedIn, paging: Paging): Promise<Response> {
  const [feed, followed] = await Promise.all([
    feeds.topicFeed(caller, paging),
    followedTopics(feeds, caller),
  ]);
  const current = orgPath(caller, "/feed/topics");
  const items = (choices: typeof feed.choices): Child =>
    choices.map((choice) => <QuestionItem orgId={orgIdOf(caller)} choice={choice} />);
  const topics = (title: string, names: string[], followed: boolean): Child => (
    <FollowList
      {...{ caller, title, followed }}
      kind="topic"
      listed={names.map((id) => ({ id, name: id }))}
    />
  );
  const aside = [
    topics("Topics you follow", followed, true),
    topics("Topics to follow", feed.suggestedTopics, false),
  ];
  const empty = (
    <EmptyState title="You are all caught up">
      There is no question here that you have not asked or seen.{" "}
      <a href={orgPath(caller, "/topics")}>Browse the topics</a> to follow more.
    </EmptyState>
  );
  return listPage(
    feeds.qa,
    caller,
    { title: "Questions for you", current, aside, assets: ["feeds.css"] },
    <>
      {feed.couldAnswer.length > 0 && (
        <section class="card could-answer">
          <h2>You could answer this</h2>
          <ul class="items">{items(feed.couldAnswer)}</ul>
        </section>
      )}
      <PagedList id="questions" page={{ items: feed.choices, next: feed.next }} path={current} empty={empty}>
        {items(feed.choices)}
      </PagedList>
    </>,
  );
}

/** Those who wrote what is on the person's home page. A guest may not look people up, and so gets none. */
async function peopleToFollow(services: Services, caller: SignedIn, followed: Named[]): Promise<Named[]> {
  if (caller.viewer.person.guest) return [];
  const { choices } = await services.uncountedHome(caller, { limit: 30 });
  const authors = new Map(choices.map(({ item: { author } }) => [author.id, author]));
  for (const { id } of followed) authors.delete(id);
  return [...authors.values()].filter(({ name }) => name !== UNKNOWN_AUTHOR).slice(0, SUGGESTED_PEOPLE);
}

async function followingPage(
  services: Services,
  caller: SignedIn,
  query: z.infer<typeof followingPageQuery>,
): Promise<Response> {
  const [{ stories, next }, followed] = await Promise.all([
    services.followingFeed(caller, query),
    followedPeople(services, caller),
  ]);
  const suggested = await peopleToFollow(services, caller, followed);
  const listed = query.people ? followed : followed.slice(0, LISTED_PEOPLE);
  const pathOf = (sort: string): string => orgPath(caller, "/feed/following", { sort });
  const empty = (
    <EmptyState title="Nothing in the last 30 days">
      Follow colleagues to see their pages, questions, answers and posts here.
    </EmptyState>
  );
  return html(
    <QaLayout title="Following" visitor={caller} section="following" assets={["feeds.css"]}>
      <div class="columns with-feeds">
        <div>
          <h1>Following</h1>
          {writableSpaces(caller).length > 0 && (
            <div class="card posting">
              <PostForm draft={{ action: orgPath(caller, "/posts"), fields: {}, visitor: caller }} />
            </div>
          )}
          <Tabs
            label="Order"
            variant="feed-order"
            of={Object.entries({ latest: "Latest", ranked: "Top" }).map(([sort, name]) => ({
              name,
              href: pathOf(sort),
              current: sort === query.sort,
            }))}
          />
          <PagedList id="stories" page={{ items: stories, next }} path={pathOf(query.sort)} empty={empty}>
            {stories.map((story) => (
              <StoryItem orgId={orgIdOf(caller)} story={story} now={services.clock()} />
            ))}
          </PagedList>
        </div>
        <aside>
          <FollowList
            caller={caller}
            title="People to follow"
            kind="person"
            listed={suggested}
            followed={false}
          />
          <FollowList caller={caller} title="People you follow" kind="person" listed={listed} followed />
          {listed.length < followed.length && (
            <a href={orgPath(caller, "/feed/following", { sort: query.sort, people: "all" })}>
              Show all {inDigits(followed.length)}
            </a>
          )}
        </aside>
      </div>
    </QaLayout>,
  );
}

export function feedPageRoutes(services: Services, { signedIn: guard }: PageGuards): Route[] {
  return [
    route({
      method: "GET",
      path: `${ORG}/feed/topics`,
      summary: "The topic feed",
      guard,
      query: pagingQuery,
      handle: ({ caller, query }) => topicsPage(services, caller, query),
    }),
    route({
      method: "GET",
      path: `${ORG}/feed/following`,
      summary: "The following feed",
      guard,
      query: followingPageQuery,
      handle: ({ caller, query }) => followingPage(services, caller, query),
    }),
    route({
      method: "POST",
      path: `${ORG}/follows`,
      summary: "Follow a topic or a person, or stop",
      guard,
      readBody: readForm,
      body: z.strictObject({ kind: z.enum(["topic", "person"]), id, follow: z.stringbool() }),
      async handle({ caller, body: { kind, id, follow }, context }) {
        await (kind === "topic" ? followTopic : followPerson)(services, caller, id, follow);
        if (context.req.header("foyer-swap"))
          return html(<FollowButton orgId={orgIdOf(caller)} kind={kind} id={id} followed={follow} />);
        return redirect(orgPath(caller, kind === "topic" ? "/feed/topics" : "/feed/following"));
      },
    }),
  ];
}
