import type { JSX } from "hono/jsx/jsx-runtime";
import type { InOrganisation } from "../../permissions/permissions.ts";
import { MAX_QUERY_LENGTH } from "../../search/finding.ts";
import { orgPath } from "../paths.ts";

/** A plain form, to which search.js adds the suggestions. */
export function SearchBox({ visitor }: { visitor: InOrganisation }): JSX.Element {
  return (
    <search class="search-box">
      <form action={orgPath(visitor, "/search")}>
        <input
          type="search"
          name="q"
          placeholder="Search"
          aria-label="Search"
          maxlength={MAX_QUERY_LENGTH}
          autocomplete="off"
          role="combobox"
          aria-autocomplete="list"
          aria-expanded="false"
          aria-controls="suggestions"
        />
      </form>
      <div
        id="suggestions"
        role="listbox"
        aria-label="Suggestions"
        data-source={orgPath(visitor, "/search/suggestions")}
      />
    </search>
  );
}
