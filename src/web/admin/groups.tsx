import { z } from "zod";
import { changeGroup, createGroup, groupQuery, listGroups, removeGroup } from "../../admin/groups.ts";
import { recordName } from "../../catalog/records.ts";
import { inDigits } from "../../platform/counted.ts";
import { id, unlessBlank } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { orgPath } from "../paths.ts";
import { html, redirect } from "../responses.ts";
import { ADMIN, type AdminPageServices, FORM, params, ROWS, recordPath, savedQuery } from "./common.ts";
import { AdminFrame } from "./frame.tsx";
import { Table, Toolbar } from "./listing.tsx";
import { MANAGER_FILTERS, managerName } from "./management.tsx";
import { Dialog, Entity, IdField, NameField, Saved } from "./parts.tsx";

const PATH = "/admin/groups";

export function groupRoutes(services: AdminPageServices): Route[] {
  const { db, guards } = services;
  return [
    route({
      method: "GET",
      path: `${ADMIN}/groups`,
      summary: "The organisation's groups",
      guard: guards.admin,
      query: groupQuery.extend(savedQuery.shape),
      async handle({ caller, query }) {
        const place = { caller, path: PATH, query };
        const create = (
          <Dialog
            label="New group"
            title="New group"
            submit="Create"
            tone="primary"
            action={orgPath(caller, PATH)}
          >
            <NameField />
            <IdField />
          </Dialog>
        );
        const lead = query.member
          ? `With ${query.member} as a member.`
          : "A grant to a group reaches its members, and the groups inside it.";
        return html(
          <AdminFrame caller={caller} current={PATH} title="Groups" lead={lead} actions={create}>
            <Saved query={query} />
            <Toolbar place={place} label="Name or id" filters={MANAGER_FILTERS} />
            <Table
              place={place}
              list={await listGroups(db, caller.org, { ...query, limit: ROWS })}
              empty={["No groups", "They arrive from the wiki or SCIM, or you can create one."]}
              columns={{
                Group: ({ id, name }) => (
                  <Entity name={name} detail={id} href={recordPath(caller, "group", id)} />
                ),
                Members: ({ memberCount }) => inDigits(memberCount),
                "Managed by": managerName,
              }}
            />
          </AdminFrame>,
        );
      },
    }),
    route({
      ...FORM,
      path: `${ADMIN}/groups`,
      summary: "Create a group",
      guard: guards.admin,
      body: z.strictObject({ name: recordName, id: unlessBlank(id) }),
      handle: async ({ caller, body }) =>
        redirect(recordPath(caller, "group", await createGroup(services, caller, { ...body, members: [] }))),
    }),
    route({
      ...FORM,
      path: `${ADMIN}/groups/:id/name`,
      summary: "Rename or restore a group",
      guard: guards.admin,
      params,
      body: z.strictObject({ name: recordName }),
      async handle({ caller, params, body }) {
        await changeGroup(services, caller, params.id, { ...body, add: [], remove: [] });
        return redirect(recordPath(caller, "group", params.id, { saved: 1 }));
      },
    }),
    route({
      ...FORM,
      path: `${ADMIN}/groups/:id/delete`,
      summary: "Delete a group",
      guard: guards.admin,
      params,
      async handle({ caller, params }) {
        await removeGroup(services, caller, params.id);
        return redirect(orgPath(caller, PATH, { saved: 1 }));
      },
    }),
  ];
}
