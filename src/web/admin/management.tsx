import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import { changeManager, type ManagedRecord } from "../../admin/records.ts";
import { MANAGERS, type ManagedKind, type Manager } from "../../catalog/management.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { HiddenFields, Notice } from "../components.tsx";
import type { SignedIn } from "../guards.ts";
import { orgPath } from "../paths.ts";
import { redirect } from "../responses.ts";
import { ADMIN, type AdminPageServices, FORM, LIST_OF, params, recordPath } from "./common.ts";
import { Dialog, NameField } from "./parts.tsx";

export const MANAGER_FILTERS = { wiki: "From the wiki", foyer: "In Foyer", deleted: "Deleted" };

export function managerName({ managedBy }: { managedBy: Manager }): JSX.Element {
  return managedBy === "wiki" ? <span class="muted">Wiki</span> : <span class="badge info">Foyer</span>;
}

interface Props {
  caller: SignedIn;
  kind: ManagedKind;
  record: { id: string; managedBy: Manager; deleted?: boolean };
}

/** Says who manages a record, and lets an admin change that. */
export function Management({ caller, kind, record }: Props): JSX.Element {
  const noun = kind === "user" ? "person" : kind;
  const action = `${recordPath(caller, kind, record.id)}/manager`;
  const isWikis = record.managedBy === "wiki";
  return (
    <>
      {record.deleted && <Notice tone="warning">This {noun} is deleted.</Notice>}
      <div class="managed">
        <p>
          <strong>{isWikis ? "Managed by the wiki or SCIM." : "Managed in Foyer."}</strong>{" "}
          {isWikis ? `Change this ${noun} there; here it is read-only.` : `A sync skips this ${noun}.`}
        </p>
        {caller.viewer.person.admin &&
          (isWikis ? (
            <Dialog label="Take over" title={`Manage this ${noun} in Foyer?`} action={action}>
              <HiddenFields values={{ managedBy: "foyer" }} />
              <p>
                Nothing changes now, but syncs will skip this {noun}.{" "}
                {kind === "user"
                  ? "The wiki and SCIM can still deactivate or delete them."
                  : "Access that is revoked in the wiki will no longer be revoked here."}
              </p>
            </Dialog>
          ) : (
            <Dialog label="Hand back" title={`Hand this ${noun} to the wiki?`} action={action}>
              <HiddenFields values={{ managedBy: "wiki" }} />
              <p>
                It becomes read-only here, and the next sync that names it replaces what was set in Foyer.
              </p>
            </Dialog>
          ))}
      </div>
    </>
  );
}

export function HistoryLink({ caller, id }: { caller: SignedIn; id: string }): JSX.Element {
  return (
    <>
      {caller.viewer.person.admin && (
        <a class="button quiet" href={orgPath(caller, "/admin/audit", { target: id })}>
          History
        </a>
      )}
    </>
  );
}

interface ActionsProps extends Props {
  record: ManagedRecord & { revision?: string };
  /** What deleting it does. */
  consequence: string;
}

/** Renaming, deleting and restoring a space or a group. */
export function RecordActions({ caller, kind, record, consequence }: ActionsProps): JSX.Element {
  const path = recordPath(caller, kind, record.id);
  const verb = record.deleted ? "Restore" : "Rename";
  const isOurs = record.managedBy === "foyer";
  return (
    <>
      <HistoryLink caller={caller} id={record.id} />
      {isOurs && (
        <Dialog label={verb} title={`${verb} this ${kind}`} action={`${path}/name`}>
          <HiddenFields values={{ revision: record.revision }} />
          <NameField value={record.name} />
        </Dialog>
      )}
      {isOurs && !record.deleted && caller.viewer.person.admin && (
        <Dialog label="Delete" title={`Delete ${record.name}?`} tone="danger" action={`${path}/delete`}>
          <p>{consequence}</p>
        </Dialog>
      )}
    </>
  );
}

export function managementRoutes(services: AdminPageServices): Route[] {
  return (["space", "group", "user"] as const).map((kind) =>
    route({
      ...FORM,
      path: `${ADMIN}/${LIST_OF[kind]}/:id/manager`,
      summary: `Take a ${kind} over from the wiki, or hand it back`,
      guard: services.guards.admin,
      params,
      body: z.strictObject({ managedBy: z.enum(MANAGERS) }),
      async handle({ caller, params, body }) {
        await changeManager(services, caller, kind, params.id, body.managedBy);
        return redirect(recordPath(caller, kind, params.id));
      },
    }),
  );
}
