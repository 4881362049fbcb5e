import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import { listGroups } from "../../admin/groups.ts";
import {
  changePerson,
  createPerson,
  listPeople,
  type PersonSummary,
  peopleQuery,
  readPerson,
} from "../../admin/people.ts";
import { id, unlessBlank } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { HiddenFields } from "../components.tsx";
import { checkbox } from "../forms.ts";
import { orgPath } from "../paths.ts";
import { EraseDialog } from "../privacy/erase.tsx";
import { html, redirect } from "../responses.ts";
import { ADMIN, type AdminPageServices, FORM, params, ROWS, recordPath, savedQuery } from "./common.ts";
import { AdminFrame } from "./frame.tsx";
import { Table, Toolbar } from "./listing.tsx";
import { HistoryLink, Management, managerName } from "./management.tsx";
import { Check, Dialog, Entity, IdField, Saved } from "./parts.tsx";
import { PersonFields, personForm } from "./person-form.tsx";

const PATH = "/admin/people";
const FILTERS = {
  admins: "Admins",
  guests: "Guests",
  bots: "Bots",
  deactivated: "Deactivated",
  foyer: "In Foyer",
};

function standing({ admin, guest, bot, active }: PersonSummary): JSX.Element {
  return (
    <span class="row">
      {!active && <span class="badge danger">Deactivated</span>}
      {admin && <span class="badge info">Admin</span>}
      {guest && <span class="badge warning">Guest</span>}
      {bot && <span class="badge">Bot</span>}
      {active && !admin && !guest && !bot && <span class="muted">Member</span>}
    </span>
  );
}

export function peopleRoutes(services: AdminPageServices): Route[] {
  const { db, guards } = services;
  return [
    route({
      method: "GET",
      path: `${ADMIN}/people`,
      summary: "People, guests and bots",
      guard: guards.admin,
      query: peopleQuery,
      async handle({ caller, query }) {
        const place = { caller, path: PATH, query };
        const create = (
          <Dialog
            label="Add a person"
            title="Add a person"
            submit="Add"
            tone="primary"
            action={orgPath(caller, PATH)}
          >
            <PersonFields />
            <IdField />
          </Dialog>
        );
        return html(
          <AdminFrame
            caller={caller}
            current={PATH}
            title="People"
            lead="Employees, guests and bots."
            actions={create}
          >
            <Toolbar place={place} label="Name, email or id" filters={FILTERS} />
            <Table
              place={place}
              list={await listPeople(db, caller.org, { ...query, limit: ROWS })}
              empty={["No more people", "That was the end of the list."]}
              columns={{
                Person: ({ id, name, email }) => (
                  <Entity name={name} detail={email ?? id} href={recordPath(caller, "user", id)} round />
                ),
                Role: standing,
                "Managed by": managerName,
              }}
            />
          </AdminFrame>,
        );
      },
    }),
    route({
      ...FORM,
      path: `${ADMIN}/people`,
      summary: "Add a person",
      guard: guards.admin,
      body: personForm.extend({ id: unlessBlank(id) }),
      handle: async ({ caller, body }) =>
        redirect(recordPath(caller, "user", await createPerson(services, caller, body), { saved: 1 })),
    }),
    route({
      method: "GET",
      path: `${ADMIN}/people/:id`,
      summary: "A person and their groups",
      guard: guards.admin,
      params,
      query: savedQuery,
      async handle({ caller, params, query }) {
        const person = await readPerson(db, caller.org, params.id);
        const member = `user:${person.id}`;
        const groups = await listGroups(db, caller.org, { member, limit: ROWS });
        const actions = (
          <>
            <HistoryLink caller={caller} id={person.id} />
            <a class="button" href={orgPath(caller, "/admin/access", { user: person.id })}>
              Check access
            </a>
            {person.managedBy === "foyer" && <EraseDialog caller={caller} person={person} />}
          </>
        );
        return html(
          <AdminFrame
            caller={caller}
            current={PATH}
            title={person.name}
            lead={`Person · ${person.id}`}
            actions={actions}
          >
            <Management caller={caller} kind="user" record={person} />
            <Saved query={query} />
            <form method="post" action={recordPath(caller, "user", person.id)}>
              <fieldset class="stack" disabled={person.managedBy === "wiki"}>
                <PersonFields person={person} />
                <Check
                  name="active"
                  checked={person.active}
                  label="Active"
                  hint="Without this, their next request is refused."
                />
                <HiddenFields values={{ revision: person.revision }} />
                {person.managedBy === "foyer" && (
                  <button type="submit" class="primary">
                    Save
                  </button>
                )}
              </fieldset>
            </form>
            <h2>Groups</h2>
            <p class="row">
              {groups.items.map(({ id, name }) => (
                <a class="badge" href={recordPath(caller, "group", id)}>
                  {name}
                </a>
              ))}
              {groups.next && <a href={orgPath(caller, "/admin/groups", { member })}>All their groups</a>}
              {groups.items.length === 0 && <span class="muted">They are in no group.</span>}
            </p>
            <a href={orgPath(caller, "/admin/spaces", { grantedTo: member })}>
              Spaces granted to them by name
            </a>
          </AdminFrame>,
        );
      },
    }),
    route({
      ...FORM,
      path: `${ADMIN}/people/:id`,
      summary: "Change a person",
      guard: guards.admin,
      params,
      body: personForm.extend({ active: checkbox, revision: z.string().max(100) }),
      async handle({ caller, params, body }) {
        await changePerson(services, caller, params.id, body);
        const steppedDown = params.id === caller.viewer.person.id && !(body.admin && body.active);
        return redirect(steppedDown ? orgPath(caller) : recordPath(caller, "user", params.id, { saved: 1 }));
      },
    }),
  ];
}
