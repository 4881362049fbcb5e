import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import { searchQuery } from "../../admin/listing.ts";
import { listPages } from "../../admin/page-list.ts";
import { listSpaces } from "../../admin/spaces.ts";
import { findSubjects, type NamedSubject, subjectId } from "../../admin/subjects.ts";
import { type Route, route } from "../../platform/http/route.ts";
import type { SignedIn } from "../guards.ts";
import { orgPath } from "../paths.ts";
import { html } from "../responses.ts";
import { ADMIN, type AdminPageServices } from "./common.ts";
import { Entity, pageTitle, Subject } from "./parts.tsx";

const KINDS = ["grantee", "member", "user", "space", "page"] as const;
type Kind = (typeof KINDS)[number];
type Choice = [value: string, label: JSX.Element];

const SHOWN = 8;

export const findField = searchQuery.shape.q;

async function findChoices(
  services: AdminPageServices,
  caller: SignedIn,
  kind: Kind,
  q: string,
): Promise<Choice[]> {
  const search = { q, limit: SHOWN };
  if (kind === "space") {
    const { items } = await listSpaces(services.db, caller, search);
    return items.map(({ id, name }) => [id, <Entity name={name} detail={id} />]);
  }
  if (kind === "page") {
    const { items } = await listPages(services, caller, search);
    return items.map((page) => [page.id, <Entity name={pageTitle(page)} detail={page.space.name} />]);
  }
  const { items } = await findSubjects(services.db, caller.org, {
    ...search,
    kind: kind === "user" ? kind : undefined,
  });
  const broad: NamedSubject[] = [{ subject: "everyone", name: "Everyone" }];
  if (caller.resident.access.settings.allowPublic) broad.push({ subject: "public", name: "The public" });
  const offered = broad.filter(
    ({ name }) => kind === "grantee" && name?.toLowerCase().includes(q.toLowerCase()),
  );
  return [...offered, ...items].map((of) => [
    kind === "user" ? subjectId(of.subject) : of.subject,
    <Subject of={of} />,
  ]);
}

interface ChoicesProps {
  services: AdminPageServices;
  caller: SignedIn;
  kind: Kind;
  /** The field under which the form sends what was chosen. */
  name: string;
  q: string | undefined;
}

async function Choices({ services, caller, kind, name, q }: ChoicesProps): Promise<JSX.Element> {
  const choices = q ? await findChoices(services, caller, kind, q) : [];
  return (
    <div class="choices" aria-live="polite">
      {choices.map(([value, label]) => (
        <button type="submit" name={name} value={value}>
          {label}
        </button>
      ))}
      {q && choices.length === 0 && <p class="muted">Nothing matches.</p>}
    </div>
  );
}

/**
 * A search box whose results submit the form around it. Without a script, searching submits the form too,
 * with the words in `field`. Put it first in its form, so that Enter searches.
 */
export function Picker({
  label,
  field = "find",
  ...props
}: ChoicesProps & { label: string; field?: string }): JSX.Element {
  const { caller, kind, name, q } = props;
  return (
    <div class="picker">
      <div class="row">
        <input
          type="search"
          name={field}
          value={q}
          placeholder={label}
          aria-label={label}
          maxlength={200}
          autocomplete="off"
          data-choices={orgPath(caller, "/admin/choices", { kind, name })}
        />
        <button type="submit">Find</button>
      </div>
      <Choices {...props} />
    </div>
  );
}

export function choicesRoute(services: AdminPageServices): Route {
  const { guards } = services;
  return route({
    method: "GET",
    path: `${ADMIN}/choices`,
    summary: "What a search box offers while someone types",
    guard: guards.spaceAdmin,
    query: z.object({ kind: z.enum(KINDS), name: z.enum(["add", "user", "page"]), q: findField }),
    handle: ({ caller, query }) =>
      html(<Choices services={services} caller={caller} {...query} q={query.q} />),
  });
}
