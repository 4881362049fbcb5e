import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { Page } from "../../platform/keyset.ts";
import { EmptyState, HiddenFields, Tabs } from "../components.tsx";
import type { SignedIn } from "../guards.ts";
import { orgPath } from "../paths.ts";

/** The list's own address: its path after `/o/:org`, and what it is filtered by. */
export interface Place {
  caller: SignedIn;
  path: string;
  query: Record<string, string | number | undefined>;
}

export function placePath({ caller, path, query }: Place, changes: Place["query"] = {}): string {
  return orgPath(caller, path, {
    ...query,
    limit: undefined,
    cursor: undefined,
    saved: undefined,
    ...changes,
  });
}

/** `filters` maps each value of the query's `only` to its label. */
export function Toolbar({
  place,
  label,
  filters,
}: {
  place: Place;
  label: string;
  filters?: Record<string, string>;
}): JSX.Element {
  const { q, limit, cursor, saved, ...kept } = place.query;
  return (
    <div class="toolbar">
      <form action={orgPath(place.caller, place.path)} class="row">
        <HiddenFields values={kept as Record<string, string | undefined>} />
        <input type="search" name="q" value={q} placeholder={label} aria-label={label} maxlength={200} />
        <button type="submit">Search</button>
      </form>
      {filters && (
        <Tabs
          label="Filter"
          of={Object.entries({ "": "All", ...filters }).map(([only, name]) => ({
            name,
            href: placePath(place, { only }),
            current: only === (kept.only ?? ""),
          }))}
        />
      )}
    </div>
  );
}

interface TableProps<Row> {
  place: Place;
  list: Page<Row>;
  columns: Record<string, (row: Row) => Child>;
  empty: [title: string, advice: string];
}

/** On a phone each row becomes a card, with the column's name before each cell. */
export function Table<Row>({ place, list, columns, empty }: TableProps<Row>): JSX.Element {
  if (list.items.length === 0) {
    const isFiltered = place.query.q || place.query.only;
    const [title, advice] = isFiltered ? ["Nothing matches", "Try other words, or another filter."] : empty;
    return <EmptyState title={title}>{advice}</EmptyState>;
  }
  return (
    <>
      <table class="records">
        <thead>
          <tr>
            {Object.keys(columns).map((name) => (
              <th scope="col">{name || <span class="visually-hidden">Actions</span>}</th>
            ))}
          </tr>
        </thead>
        <tbody id="rows">
          {list.items.map((row) => (
            <tr>
              {Object.entries(columns).map(([name, cell]) => (
                <td data-label={name}>{cell(row)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {list.next && (
        <a class="button" data-append="rows" href={placePath(place, { cursor: list.next })}>
          Show more
        </a>
      )}
    </>
  );
}
