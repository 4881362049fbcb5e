import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import { namedSpaces } from "../../permissions/visible.ts";
import { id, storableText, unlessBlank } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import type { Page } from "../../platform/keyset.ts";
import { find, MAX_QUERY_LENGTH, searchQuery, suggest } from "../../search/finding.ts";
import type { Hit } from "../../search/presenting.ts";
import type { Marked } from "../../search/reading/highlights.ts";
import type { Search } from "../../search/search.ts";
import { EmptyState, Options, WebLink } from "../components.tsx";
import type { PageGuards, SignedIn } from "../guards.ts";
import { Layout } from "../layout.tsx";
import { ORG, orgPath, webAddress } from "../paths.ts";
import { html } from "../responses.ts";

const SUGGESTIONS = 7;

const pageQuery = searchQuery.extend({
  q: storableText(MAX_QUERY_LENGTH).default(""),
  kind: unlessBlank(z.enum(["question", "page"])),
  space: unlessBlank(id),
  topic: unlessBlank(id),
});
type PageQuery = z.infer<typeof pageQuery>;

function Highlighted({ text, ranges }: Marked): JSX.Element {
  return (
    <bdi>
      {ranges.map(([start, end], place) => (
        <>
          {text.slice(ranges[place - 1]?.[1] ?? 0, start)}
          <mark>{text.slice(start, end)}</mark>
        </>
      ))}
      {text.slice(ranges.at(-1)?.[1] ?? 0)}
    </bdi>
  );
}

const KIND_NAMES = { question: "Question", page: "Page" };

function searchPath(caller: SignedIn, { q, kind, space, topic }: PageQuery, changes = {}): string {
  return orgPath(caller, "/search", { q, kind, space, topic, ...changes });
}

function Result({ caller, query, result }: { caller: SignedIn; query: PageQuery; result: Hit }): JSX.Element {
  const { heading, inTitle, snippet } = result;
  const { kind, item } = heading;
  const { url, space, topics } = item;
  const title = <Highlighted text={item.title} ranges={inTitle} />;
  return (
    <li class="item">
      <div>
        <h2 class="item-title">
          {kind === "question" ? <a href={url}>{title}</a> : <WebLink url={url}>{title}</WebLink>}
        </h2>
        {snippet.text && (
          <p class="snippet">
            <Highlighted text={snippet.text} ranges={snippet.ranges} />
          </p>
        )}
        <p class="meta row">
          <span>
            {KIND_NAMES[kind]} in{" "}
            <a href={searchPath(caller, query, { space: space.id })}>
              <bdi>{space.name}</bdi>
            </a>
          </span>
          {topics.map((topic) => (
            <a class="badge" href={searchPath(caller, query, { topic })}>
              {topic}
            </a>
          ))}
        </p>
      </div>
    </li>
  );
}

function SearchForm({ caller, query }: { caller: SignedIn; query: PageQuery }): JSX.Element {
  return (
    <form class="search-form" action={orgPath(caller, "/search")}>
      <input
        type="search"
        name="q"
        value={query.q}
        aria-label="Words to find"
        maxlength={MAX_QUERY_LENGTH}
        autofocus={!query.q}
      />
      <button type="submit" class="primary">
        Search
      </button>
      <div class="row">
        <select name="kind" aria-label="Kind">
          <option value="">Questions and pages</option>
          {Object.entries(KIND_NAMES).map(([kind, name]) => (
            <option value={kind} selected={kind === query.kind}>{`${name}s`}</option>
          ))}
        </select>
        <select name="space" aria-label="Space">
          <option value="">All spaces</option>
          <Options of={namedSpaces(caller, "reader")} selected={query.space} />
        </select>
        <input name="topic" value={query.topic} aria-label="Topic" placeholder="Any topic" />
      </div>
    </form>
  );
}

function ResultsPage({
  caller,
  query,
  found,
}: {
  caller: SignedIn;
  query: PageQuery;
  found: Page<Hit> | undefined;
}): JSX.Element {
  return (
    <Layout title={found ? `${query.q} · Search` : "Search"} visitor={caller} section="search">
      <div class="search-page">
        <h1>Search</h1>
        <SearchForm caller={caller} query={query} />
        {found?.items.length === 0 && (
          <EmptyState title="Nothing found">
            Try other words{(query.kind ?? query.space ?? query.topic) && " or fewer filters"}, or{" "}
            <a href={orgPath(caller, "/ask", { title: query.q })}>ask a question</a>.
          </EmptyState>
        )}
        <ol id="results" class="items">
          {found?.items.map((result) => (
            <Result caller={caller} query={query} result={result} />
          ))}
        </ol>
        {found?.next && (
          <a class="button" data-append="results" href={searchPath(caller, query, { cursor: found.next })}>
            More results
          </a>
        )}
      </div>
    </Layout>
  );
}

function Suggestions({ results }: { results: Hit[] }): JSX.Element {
  return (
    <>
      {results.map(
        (
          {
            heading: {
              kind,
              item: { title, url, space },
            },
            inTitle,
          },
          place,
        ) => (
          <a
            id={`suggestion-${place}`}
            role="option"
            tabindex={-1}
            href={kind === "question" ? url : webAddress(url)}
          >
            <Highlighted text={title} ranges={inTitle} />
            <small>
              {KIND_NAMES[kind]} in <bdi>{space.name}</bdi>
            </small>
          </a>
        ),
      )}
    </>
  );
}

export function resultPages(search: Search, guards: PageGuards): Route[] {
  const read = { method: "GET", guard: guards.signedIn, query: pageQuery } as const;
  return [
    route({
      ...read,
      path: `${ORG}/search`,
      lane: "search",
      summary: "The search page",
      async handle({ caller, query }) {
        const found = query.q.trim() ? await find(search, caller, query) : undefined;
        return html(<ResultsPage caller={caller} query={query} found={found} />);
      },
    }),
    route({
      ...read,
      path: `${ORG}/search/suggestions`,
      lane: "search",
      summary: "The suggestions under the search box",
      async handle({ caller, query }) {
        const { items } = await suggest(search, caller, { ...query, limit: SUGGESTIONS });
        return html(<Suggestions results={items} />);
      },
    }),
  ];
}
