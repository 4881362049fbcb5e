import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { pagingQuery } from "../../platform/fields.ts";
import type { Page } from "../../platform/keyset.ts";
import { countUnread, MAX_UNREAD } from "../../qa/inbox.ts";
import type { Qa } from "../../qa/qa.ts";
import { moderatedSpaces } from "../../search/duplicates/queue.ts";
import type { Visitor } from "../guards.ts";
import { orgPath } from "../paths.ts";
import { html } from "../responses.ts";
import { plainText } from "./markdown.ts";
import { QaLayout } from "./parts.tsx";
import { profilePath } from "./paths.ts";

export const listQuery = pagingQuery.extend({ limit: pagingQuery.shape.limit.default(25) });

interface ListProps {
  id: string;
  page: Page<unknown>;
  /** The list's address, without a cursor. */
  path: string;
  class?: string;
  empty?: Child;
  children?: Child;
}

export function PagedList({
  id,
  page,
  path,
  class: style = "items",
  empty,
  children,
}: ListProps): JSX.Element {
  return (
    <>
      <ul id={id} class={style}>
        {children}
      </ul>
      {page.items.length === 0 && !page.next && empty}
      {page.next && (
        <a
          class="button"
          data-append={id}
          href={`${path}${path.includes("?") ? "&" : "?"}cursor=${page.next}`}
        >
          Show more
        </a>
      )}
    </>
  );
}

export function Excerpt({ text }: { text: string }): JSX.Element {
  return (
    <p class="excerpt" dir="auto">
      {plainText(text)}
    </p>
  );
}

interface ListPage {
  title: string;
  /** The address of the menu's entry that the page belongs to. */
  current?: string;
  /** Beside the heading. */
  actions?: Child;
  /** Below the menu. */
  aside?: Child;
  assets?: string[];
}

async function menuOf(qa: Qa, visitor: Visitor): Promise<[path: string, label: Child][]> {
  const entry = (path: string, label: Child): [string, Child] => [orgPath(visitor, path), label];
  const lists = [
    entry("/questions", "Newest"),
    entry("/questions?unanswered=true", "Unanswered"),
    entry("/topics", "Topics"),
  ];
  if (!visitor.viewer) return lists;
  const [unread, mergeable] = await Promise.all([countUnread(qa, visitor), moderatedSpaces(qa, visitor)]);
  const count = unread > 0 && (
    <span class="badge info">{unread < MAX_UNREAD ? unread : `${MAX_UNREAD - 1}+`} new</span>
  );
  return [
    entry("/feed/topics", "For you"),
    ...lists,
    entry("/inbox", <>Inbox {count}</>),
    [profilePath(visitor, visitor.viewer.person.id), "Your profile"],
    ...(visitor.viewer.administersAnySpace ? [entry("/flags", "Flags")] : []),
    ...(mergeable.length > 0 ? [entry("/duplicates", "Duplicates")] : []),
    entry("/deleted", "Deleted"),
  ];
}

/** A page of the Q&A with its menu at the side. */
export async function listPage(qa: Qa, visitor: Visitor, page: ListPage, content: Child): Promise<Response> {
  const { title, current, actions, aside, assets } = page;
  const menu = await menuOf(qa, visitor);
  return html(
    <QaLayout
      title={title}
      visitor={visitor}
      assets={assets}
      section={current === orgPath(visitor, "/inbox") ? "inbox" : "questions"}
    >
      <div class="columns qa-columns">
        <div>
          <div class="heading">
            <h1 dir="auto">{title}</h1>
            <div class="row">{actions}</div>
          </div>
          {content}
        </div>
        <aside>
          <nav class="menu" aria-label="Questions and answers">
            {menu.map(([path, label]) => (
              <a href={path} aria-current={path === current ? "page" : undefined}>
                {label}
              </a>
            ))}
          </nav>
          {aside}
        </aside>
      </div>
    </QaLayout>,
  );
}
