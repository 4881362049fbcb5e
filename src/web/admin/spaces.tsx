import { z } from "zod";
import {
  changeSpace,
  createSpace,
  listSpaces,
  removeSpace,
  type SpaceSummary,
  spacePatch,
  spaceQuery,
} from "../../admin/spaces.ts";
import { recordName } from "../../catalog/records.ts";
import { counted } from "../../platform/counted.ts";
import { id, unlessBlank } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { orgPath } from "../paths.ts";
import { html, redirect } from "../responses.ts";
import { ADMIN, type AdminPageServices, FORM, params, ROWS, recordPath } from "./common.ts";
import { AdminFrame } from "./frame.tsx";
import { Table, Toolbar } from "./listing.tsx";
import { MANAGER_FILTERS, managerName } from "./management.tsx";
import { Dialog, Entity, IdField, NameField, Saved } from "./parts.tsx";

const PATH = "/admin/spaces";

function access({ openTo, grantCount }: SpaceSummary) {
  if (openTo === "public") return <span class="badge warning">Public</span>;
  if (openTo) return <span class="badge success">Everyone</span>;
  return <span class="badge">{grantCount > 0 ? counted(grantCount, "grant") : "Closed"}</span>;
}

export function spaceRoutes(services: AdminPageServices): Route[] {
  const { db, guards } = services;
  return [
    route({
      method: "GET",
      path: `${ADMIN}/spaces`,
      summary: "The spaces that the person administers",
      guard: guards.spaceAdmin,
      query: spaceQuery.extend({ saved: z.string().optional() }),
      async handle({ caller, query }) {
        const place = { caller, path: PATH, query };
        const { admin } = caller.viewer.person;
        const create = (
          <Dialog
            label="New space"
            title="New space"
            submit="Create"
            tone="primary"
            action={orgPath(caller, PATH)}
          >
            <NameField hint="It starts closed: nobody can read it until you grant access." />
            <IdField />
          </Dialog>
        );
        const lead = query.grantedTo
          ? `With a grant to ${query.grantedTo}.`
          : "Who may read, write and administer each space.";
        return html(
          <AdminFrame caller={caller} current={PATH} title="Spaces" lead={lead} actions={admin && create}>
            <Saved query={query} />
            <Toolbar place={place} label="Name or id" filters={admin ? MANAGER_FILTERS : undefined} />
            <Table
              place={place}
              list={await listSpaces(db, caller, { ...query, limit: ROWS })}
              empty={["No spaces", "They arrive with the wiki's first sync, or you can create one."]}
              columns={{
                Space: ({ id, name }) => (
                  <Entity name={name} detail={id} href={recordPath(caller, "space", id)} />
                ),
                Access: access,
                "Managed by": managerName,
              }}
            />
          </AdminFrame>,
        );
      },
    }),
    route({
      ...FORM,
      path: `${ADMIN}/spaces`,
      summary: "Create a space",
      guard: guards.admin,
      body: z.strictObject({ name: recordName, id: unlessBlank(id) }),
      handle: async ({ caller, body }) =>
        redirect(recordPath(caller, "space", await createSpace(services, caller, { ...body, grants: [] }))),
    }),
    route({
      ...FORM,
      path: `${ADMIN}/spaces/:id/name`,
      summary: "Rename or restore a space",
      guard: guards.spaceAdmin,
      params,
      body: spacePatch.omit({ grants: true }),
      async handle({ caller, params, body }) {
        await changeSpace(services, caller, params.id, body);
        return redirect(recordPath(caller, "space", params.id, { saved: 1 }));
      },
    }),
    route({
      ...FORM,
      path: `${ADMIN}/spaces/:id/delete`,
      summary: "Delete a space",
      guard: guards.admin,
      params,
      async handle({ caller, params }) {
        await removeSpace(services, caller, params.id);
        return redirect(orgPath(caller, PATH, { saved: 1 }));
      },
    }),
  ];
}
