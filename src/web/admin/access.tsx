import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import { explainAccess } from "../../admin/explain.ts";
import { readPage } from "../../admin/pages.ts";
import { readPerson } from "../../admin/people.ts";
import { id } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { EmptyState, HiddenFields } from "../components.tsx";
import { orgPath } from "../paths.ts";
import { html } from "../responses.ts";
import { ADMIN, type AdminPageServices } from "./common.ts";
import { ExplanationView } from "./explanation.tsx";
import { AdminFrame } from "./frame.tsx";
import { Entity, pageTitle } from "./parts.tsx";
import { findField, Picker } from "./picker.tsx";

const PATH = "/admin/access";

function Chosen({ change, children }: { change: string; children: JSX.Element }): JSX.Element {
  return (
    <div class="chosen">
      {children}
      <a class="button quiet" href={change}>
        Change
      </a>
    </div>
  );
}

export function accessRoute(services: AdminPageServices): Route {
  const { db, guards } = services;
  return route({
    method: "GET",
    path: `${ADMIN}/access`,
    summary: "Why a person can see a page, or cannot",
    guard: guards.spaceAdmin,
    query: z.object({ user: id.optional(), page: id.optional(), findUser: findField, findPage: findField }),
    async handle({ caller, query }) {
      const person = query.user ? await readPerson(db, caller.org, query.user) : undefined;
      const page = query.page ? await readPage(db, caller, query.page) : undefined;
      const choose = (kind: "user" | "page", field: "findUser" | "findPage", label: string) => (
        <form action={orgPath(caller, PATH)}>
          <HiddenFields values={{ user: query.user, page: query.page }} />
          <Picker
            services={services}
            caller={caller}
            kind={kind}
            name={kind}
            field={field}
            q={query[field]}
            label={label}
          />
        </form>
      );
      return html(
        <AdminFrame
          caller={caller}
          current={PATH}
          title="Check access"
          lead="Why can this person see this page, or not?"
        >
          <div class="pair">
            {person ? (
              <Chosen change={orgPath(caller, PATH, { page: query.page })}>
                <Entity name={person.name} detail={person.id} round />
              </Chosen>
            ) : (
              choose("user", "findUser", "Person: name or id")
            )}
            {page ? (
              <Chosen change={orgPath(caller, PATH, { user: query.user })}>
                <Entity name={pageTitle(page)} detail={page.space.name ?? page.space.id} />
              </Chosen>
            ) : (
              choose("page", "findPage", "Page: title or exact id")
            )}
          </div>
          {person && page ? (
            <ExplanationView
              caller={caller}
              of={await explainAccess(db, caller, { person: person.id, page: page.id })}
            />
          ) : (
            <EmptyState title="Choose a person and a page">
              A page that you may not open yourself is found by its id, and explained without its title.
            </EmptyState>
          )}
        </AdminFrame>,
      );
    },
  });
}
