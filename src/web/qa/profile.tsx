import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import type { Privilege } from "../../catalog/privilege-settings.ts";
import type { Marks } from "../../home/marks.ts";
import { counted, inDigits } from "../../platform/counted.ts";
import { id } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import type { Page } from "../../platform/keyset.ts";
import {
  type LedgerLine,
  listWritten,
  readLedger,
  readProfile,
  type WrittenPost,
} from "../../qa/profiles.ts";
import type { Qa } from "../../qa/qa.ts";
import { POINTS } from "../../qa/recount.ts";
import { EmptyState, RelativeTime, Tabs } from "../components.tsx";
import { followButtonFor } from "../feeds/follow-button.tsx";
import type { PageGuards, SignedIn } from "../guards.ts";
import { ORG } from "../paths.ts";
import { Excerpt, listPage, listQuery, PagedList } from "./lists.tsx";
import { Icon } from "./parts.tsx";
import { profilePath, threadPath } from "./paths.ts";

const PRIVILEGE_LABELS: Record<Privilege, string> = {
  upvote: "Vote up",
  comment: "Comment anywhere",
  downvote: "Vote down",
  edit: "Edit any post",
  close: "Close and merge",
};

const signed = new Intl.NumberFormat("en-GB", { signDisplay: "always" });

interface ListProps<Entry> {
  caller: SignedIn;
  page: Page<Entry>;
  path: string;
  now: number;
}

function Ledger({ caller, page, path, now }: ListProps<LedgerLine>): JSX.Element {
  const cause = ({ reason, count }: LedgerLine): string =>
    reason === "accepted"
      ? "Accepted"
      : `${counted(count, reason === "upvote" ? "up-vote" : "down-vote")} at ${signed.format(POINTS[reason])}`;
  const empty = (
    <EmptyState title="No points yet">They come from colleagues' votes and from accepted answers.</EmptyState>
  );
  return (
    <>
      <p class="meta rules">
        An up-vote is worth {signed.format(POINTS.upvote)}, an accepted answer{" "}
        {signed.format(POINTS.accepted)} and a down-vote {signed.format(POINTS.downvote)}. Reputation is their
        sum, and never below 0.
      </p>
      <PagedList id="ledger" page={page} path={path} empty={empty}>
        {page.items.map((line) => (
          <li class="item">
            <div>
              <h2 class="item-title" dir="auto">
                {line.post ? (
                  <a href={threadPath(caller, line.post.question.id, line.post.id)}>
                    {line.post.question.title}
                  </a>
                ) : (
                  <span class="muted">A post that you cannot see</span>
                )}
              </h2>
              <p class="meta">
                {line.post && (line.post.kind === "question" ? "Question · " : "Answer · ")}
                {cause(line)} · <RelativeTime time={new Date(line.changedAt)} now={now} />
              </p>
            </div>
            <span class={`badge ${line.points < 0 ? "danger" : "success"}`}>
              {signed.format(line.points)}
            </span>
          </li>
        ))}
      </PagedList>
    </>
  );
}

function Written({ caller, page, path, now }: ListProps<WrittenPost>): JSX.Element {
  const empty = (
    <EmptyState title="No posts">Questions and answers that you may see are listed here.</EmptyState>
  );
  return (
    <PagedList id="written" page={page} path={path} empty={empty}>
      {page.items.map(({ id, kind, question, excerpt, score, createdAt }) => (
        <li class="item">
          <div>
            <h2 class="item-title" dir="auto">
              <a href={threadPath(caller, question.id, id)}>{question.title}</a>
            </h2>
            <p class="meta">
              {kind === "question" ? "Asked" : "Answered"}{" "}
              <RelativeTime time={new Date(createdAt)} now={now} /> · {counted(score, "vote")}
            </p>
            <Excerpt text={excerpt} />
          </div>
        </li>
      ))}
    </PagedList>
  );
}

function OwnPrivileges({ caller, points }: { caller: SignedIn; points: number }): JSX.Element {
  const thresholds = Object.entries(caller.resident.access.settings.privileges) as [Privilege, number][];
  return (
    <section class="privileges">
      <h2>Your privileges</h2>
      <dl>
        {thresholds
          .sort(([, a], [, b]) => a - b)
          .map(([privilege, needed]) => (
            <div>
              <dt>{PRIVILEGE_LABELS[privilege]}</dt>
              <dd>
                {points >= needed ? (
                  <span class="badge success">
                    <Icon name="tick" /> Yes
                  </span>
                ) : (
                  counted(needed, "point")
                )}
              </dd>
            </div>
          ))}
      </dl>
      <small>Admins of a space hold them all in it.</small>
    </section>
  );
}

export function profileRoute(qa: Qa, { signedIn: guard }: PageGuards, marks: Marks): Route {
  return route({
    method: "GET",
    path: `${ORG}/people/:id`,
    summary: "A person's reputation, point by point, and their posts",
    guard,
    params: z.object({ id }),
    query: listQuery.extend({ show: z.enum(["points", "posts"]).default("points") }),
    async handle({ caller, params: { id }, query: { show, ...paging } }) {
      const { name, reputation, questions, answers } = await readProfile(qa, caller, id);
      const current = profilePath(caller, id);
      const list = { caller, path: `${current}?show=${show}`, now: qa.clock() };
      const aside = id === caller.viewer.person.id && <OwnPrivileges caller={caller} points={reputation} />;
      return listPage(
        qa,
        caller,
        {
          title: name,
          current,
          aside,
          actions: await followButtonFor(marks, caller, { kind: "person", id }),
        },
        <>
          <dl class="standing">
            {Object.entries({ Reputation: reputation, Questions: questions, Answers: answers }).map(
              ([label, count]) => (
                <div>
                  <dt>{label}</dt>
                  <dd>{inDigits(count)}</dd>
                </div>
              ),
            )}
          </dl>
          <Tabs
            label="Profile"
            of={[
              { name: "Points", href: current, current: show === "points" },
              { name: "Posts", href: `${current}?show=posts`, current: show === "posts" },
            ]}
          />
          {show === "points" ? (
            <Ledger {...list} page={await readLedger(qa, caller, id, paging)} />
          ) : (
            <Written {...list} page={await listWritten(qa, caller, id, paging)} />
          )}
        </>,
      );
    },
  });
}
