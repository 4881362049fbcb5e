import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import { type Route, route } from "../../platform/http/route.ts";
import { listInbox, markInboxRead, type Notification, notificationId } from "../../qa/inbox.ts";
import type { Qa } from "../../qa/qa.ts";
import { EmptyState, RelativeTime } from "../components.tsx";
import { readForm } from "../forms.ts";
import type { PageGuards, SignedIn } from "../guards.ts";
import { ORG, orgPath } from "../paths.ts";
import { redirect } from "../responses.ts";
import { Excerpt, listPage, listQuery, PagedList } from "./lists.tsx";
import { PersonLink } from "./parts.tsx";
import { threadPath } from "./paths.ts";

function InboxEntry({
  caller,
  entry,
  now,
}: {
  caller: SignedIn;
  entry: Notification;
  now: number;
}): JSX.Element {
  const { kind, question, post, actor, excerpt, read, createdAt } = entry;
  const deeds = {
    answer: "answered your question",
    comment: `commented on your ${post.kind}`,
    accepted: "accepted your answer",
  };
  return (
    <li class="item">
      <div>
        <p class="meta">
          <PersonLink visitor={caller} person={actor} /> {deeds[kind]} ·{" "}
          <RelativeTime time={new Date(createdAt)} now={now} />
        </p>
        <h2 class="item-title" dir="auto">
          <a href={threadPath(caller, question.id, post.id)}>{question.title}</a>
        </h2>
        <Excerpt text={excerpt} />
      </div>
      {!read && <span class="badge info">New</span>}
    </li>
  );
}

export function inboxRoutes(qa: Qa, { signedIn: guard }: PageGuards): Route[] {
  return [
    route({
      method: "GET",
      path: `${ORG}/inbox`,
      summary: "Answers, comments and acceptances on the person's posts",
      guard,
      query: listQuery,
      async handle({ caller, query }) {
        const page = await listInbox(qa, caller, query);
        const current = orgPath(caller, "/inbox");
        const actions = page.items.some(({ read }) => !read) && (
          <form method="post" action={orgPath(caller, "/inbox/read")}>
            <button type="submit" name="upTo" value={page.items[0]?.id}>
              Mark all as read
            </button>
          </form>
        );
        const empty = (
          <EmptyState title="Nothing yet">
            Answers, comments and acceptances on your posts arrive here.
          </EmptyState>
        );
        return listPage(
          qa,
          caller,
          { title: "Inbox", current, actions },
          <PagedList id="inbox" page={page} path={current} empty={empty}>
            {page.items.map((entry) => (
              <InboxEntry caller={caller} entry={entry} now={qa.clock()} />
            ))}
          </PagedList>,
        );
      },
    }),
    route({
      method: "POST",
      path: `${ORG}/inbox/read`,
      summary: "Mark the inbox as read",
      guard,
      body: z.strictObject({ upTo: notificationId }),
      readBody: readForm,
      async handle({ caller, body }) {
        await markInboxRead(qa, caller, body.upTo);
        return redirect(orgPath(caller, "/inbox"));
      },
    }),
  ];
}
