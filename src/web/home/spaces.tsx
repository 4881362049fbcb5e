import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import { shortHash } from "../../home/cursor.ts";
import type { Marks } from "../../home/marks.ts";
import type { AsPerson } from "../../permissions/permissions.ts";
import { namedSpaces, requireRole } from "../../permissions/visible.ts";
import { id, type Named } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { EmptyState, FollowForm } from "../components.tsx";
import { readForm, returnField } from "../forms.ts";
import type { PageGuards } from "../guards.ts";
import { Layout } from "../layout.tsx";
import { ORG, orgPath, returnPath } from "../paths.ts";
import { html, redirect } from "../responses.ts";

const MAX_LISTED = 200;

/** The spaces that the person may read and that home pages draw on, by name. */
export function spacesOf(caller: AsPerson): Named[] {
  return namedSpaces(caller, "reader").filter(({ id }) => !caller.resident.access.excludedSpaces.has(id));
}

export function FollowButton(props: {
  caller: AsPerson;
  space: string;
  followed: boolean;
  back: string;
}): JSX.Element {
  const { caller, space, followed, back } = props;
  const formId = `s-${shortHash(`page:${space}`)}`;
  return (
    <FollowForm
      id={formId}
      action={orgPath(caller, "/spaces")}
      fields={{ space, back }}
      followed={followed}
    />
  );
}

export function spaceRoutes(marks: Marks, guards: PageGuards): Route[] {
  return [
    route({
      method: "GET",
      path: `${ORG}/spaces`,
      summary: "The spaces that the person may read",
      guard: guards.signedIn,
      query: z.object({ q: z.string().max(300).default("") }),
      async handle({ caller, query: { q } }) {
        const { followedSpace } = await marks.of(caller);
        const found = spacesOf(caller).filter(({ name }) =>
          name.toLowerCase().includes(q.trim().toLowerCase()),
        );
        const back = orgPath(caller, "/spaces", { q });
        return html(
          <Layout title="Spaces" visitor={caller} section="home" assets={["home.css"]}>
            <div class="heading">
              <h1>Spaces</h1>
              <form class="row">
                <input
                  type="search"
                  name="q"
                  value={q}
                  aria-label="Name of a space"
                  placeholder="Find a space"
                />
                <button type="submit">Find</button>
              </form>
            </div>
            <p class="muted">
              When little is trending, your home page turns first to the spaces that you follow.
            </p>
            {found.length === 0 && (
              <EmptyState title="No spaces">None that you may read was found.</EmptyState>
            )}
            <ul class="items space-list">
              {found.slice(0, MAX_LISTED).map(({ id, name }) => (
                <li class="item">
                  <h2 class="item-title">
                    <a href={orgPath(caller, "/", { space: id })}>{name}</a>
                  </h2>
                  <FollowButton
                    caller={caller}
                    space={id}
                    followed={followedSpace?.has(id) ?? false}
                    back={back}
                  />
                </li>
              ))}
            </ul>
            {found.length > MAX_LISTED && (
              <p class="muted">{`These are the first ${MAX_LISTED} of ${found.length}. Find the others by name.`}</p>
            )}
          </Layout>,
        );
      },
    }),
    route({
      method: "POST",
      path: `${ORG}/spaces`,
      summary: "Follow a space, or stop",
      guard: guards.signedIn,
      readBody: readForm,
      body: z.strictObject({ space: id, follow: z.stringbool(), back: returnField }),
      async handle({ caller, body: { space, follow, back } }) {
        requireRole(caller, "reader", space);
        await marks.set(caller, "followedSpace", space, follow);
        return redirect(returnPath(caller, back));
      },
    }),
  ];
}
