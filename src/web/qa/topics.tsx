import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import { acting } from "../../audit/actor.ts";
import { counted } from "../../platform/counted.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { topic } from "../../qa/fields.ts";
import type { Qa } from "../../qa/qa.ts";
import { listTopics, renameTopic, topicQuery } from "../../qa/topics.ts";
import { EmptyState, Field, Tabs } from "../components.tsx";
import type { PageGuards } from "../guards.ts";
import { ORG, orgPath } from "../paths.ts";
import { composerPage, draftRoute } from "./drafts.tsx";
import { type Draft, DraftForm } from "./editor.tsx";
import { listPage, PagedList } from "./lists.tsx";
import { topicsPath } from "./paths.ts";
import { asBrowser } from "./reader.ts";

const TOPICS_PER_PAGE = 90;

const SORTS = [
  ["popular", "Most used"],
  ["name", "A to Z"],
] as const;

function RenameForm({ draft }: { draft: Draft }): JSX.Element {
  return (
    <DraftForm draft={draft}>
      <div class="pair">
        <Field label="Topic">
          <input name="from" value={draft.fields.from} required autocapitalize="none" />
        </Field>
        <Field label="New name">
          <input name="to" value={draft.fields.to} required autocapitalize="none" />
        </Field>
      </div>
      <p class="muted">
        This changes every question that has the topic, in all spaces. Its followers and old links move with
        it. A name that is in use merges the two topics, and a merge cannot be undone.
      </p>
      <button type="submit" class="primary">
        Rename or merge
      </button>
    </DraftForm>
  );
}

export function topicRoutes(qa: Qa, guards: PageGuards): Route[] {
  const composer = { title: "Rename or merge a topic", Form: RenameForm };
  return [
    route({
      method: "GET",
      path: `${ORG}/topics`,
      summary: "The topic directory",
      guard: guards.visitor,
      query: topicQuery.omit({ limit: true }),
      async handle({ caller: visitor, query }) {
        const { sort, prefix } = query;
        const page = await listTopics(qa, asBrowser(visitor), { ...query, limit: TOPICS_PER_PAGE });
        const current = orgPath(visitor, "/topics");
        const actions = (
          <form class="row" action={current}>
            <input
              type="search"
              name="prefix"
              value={prefix}
              placeholder="Starts with"
              aria-label="Topics that start with"
            />
            <button type="submit">Filter</button>
          </form>
        );
        const empty = (
          <EmptyState title="No topics">
            {prefix ? "None starts with that." : "They appear as questions are given them."}
          </EmptyState>
        );
        return listPage(
          qa,
          visitor,
          { title: "Topics", current, actions },
          <>
            <Tabs
              label="Order of topics"
              of={SORTS.map(([order, name]) => ({
                name,
                href: orgPath(visitor, "/topics", { sort: order, prefix }),
                current: order === sort,
              }))}
            />
            <PagedList
              id="topics"
              class="directory"
              page={page}
              path={orgPath(visitor, "/topics", { prefix })}
              empty={empty}
            >
              {page.items.map(({ id, questions }) => (
                <li>
                  <a href={topicsPath(visitor, [id])}>{id}</a>
                  <div class="meta tools">
                    <span>{counted(questions, "question")}</span>
                    {visitor.viewer?.person.admin && (
                      <a
                        href={orgPath(visitor, "/topics/rename", { from: id })}
                        aria-label={`Rename or merge ${id}`}
                      >
                        Rename
                      </a>
                    )}
                  </div>
                </li>
              ))}
            </PagedList>
          </>,
        );
      },
    }),
    route({
      method: "GET",
      path: `${ORG}/topics/rename`,
      summary: "The form that renames or merges a topic",
      guard: guards.admin,
      query: z.object({ from: z.string().optional() }),
      handle: ({ caller, query }) =>
        composerPage(composer, { action: orgPath(caller, "/topics/rename"), fields: query, visitor: caller }),
    }),
    draftRoute({
      path: `${ORG}/topics/rename`,
      summary: "Rename a topic, or merge it into another",
      guard: guards.admin,
      composer,
      input: z.strictObject({ from: topic, to: z.string().trim().pipe(topic) }),
      async submit({ caller, input: { from, to } }) {
        await renameTopic(qa, acting(caller), from, to);
        return topicsPath(caller, [to]);
      },
    }),
  ];
}
