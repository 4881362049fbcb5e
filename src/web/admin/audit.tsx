import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import {
  type AuditFilter,
  auditFilter,
  auditQuery,
  exportAudit,
  type LoggedEntry,
  listAudit,
  loggedKinds,
} from "../../admin/audit-log.ts";
import { visibleTitles } from "../../admin/pages.ts";
import { readNames } from "../../admin/subjects.ts";
import { unlessBlank } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { itemRef } from "../../platform/item-ref.ts";
import { Field } from "../components.tsx";
import { orgPath } from "../paths.ts";
import { html } from "../responses.ts";
import { Changes, linesOf, subjectsIn } from "./audit-changes.tsx";
import { ADMIN, type AdminPageServices, inWords, ROWS } from "./common.ts";
import { AdminFrame } from "./frame.tsx";
import { type Place, placePath, Table } from "./listing.tsx";

const PATH = "/admin/audit";

const filterForm = z.object(
  Object.fromEntries(Object.entries(auditFilter.shape).map(([name, field]) => [name, unlessBlank(field)])),
) as unknown as typeof auditFilter;

const actionName = (action: string): string => inWords(action.replace(/^user\b/, "person"));

function Filters({
  place,
  filter,
  kinds,
}: {
  place: Place;
  filter: AuditFilter;
  kinds: string[];
}): JSX.Element {
  const options = new Set([...kinds, ...(filter.action ? [filter.action] : [])]);
  return (
    <form class="filters" action={orgPath(place.caller, PATH)}>
      <Field label="Kind">
        <select name="action">
          <option value="">Any</option>
          {[...options].map((kind) => (
            <option value={kind} selected={kind === filter.action}>
              {actionName(kind)}
            </option>
          ))}
        </select>
      </Field>
      <Field label="By (id)">
        <input name="actor" value={filter.actor} maxlength={200} />
      </Field>
      <Field label="Target (id)">
        <input name="target" value={filter.target} maxlength={200} />
      </Field>
      <Field label="From">
        <input type="date" name="from" value={filter.from} />
      </Field>
      <Field label="To">
        <input type="date" name="to" value={filter.to} />
      </Field>
      <div class="row">
        <button type="submit">Filter</button>
        {Object.values(filter).some(Boolean) && (
          <a class="button quiet" href={orgPath(place.caller, PATH)}>
            Clear
          </a>
        )}
      </div>
    </form>
  );
}

function who(place: Place, { actor: { kind, id, name, key } }: LoggedEntry): JSX.Element {
  const label = kind === "operator" ? "The operator" : (name ?? "A deleted person");
  return (
    <span class="lines">
      <bdi>{id ? <a href={placePath(place, { actor: id })}>{label}</a> : label}</bdi>
      {key && <small>{kind === "key" ? "Key" : `through ${key}`}</small>}
    </span>
  );
}

export function auditRoutes({ db, guards }: AdminPageServices): Route[] {
  return [
    route({
      method: "GET",
      path: `${ADMIN}/audit`,
      summary: "The audit log",
      guard: guards.admin,
      query: filterForm.extend({ cursor: auditQuery.shape.cursor }),
      async handle({ caller, query: { cursor, ...filter } }) {
        const place = { caller, path: PATH, query: filter };
        const { items, next } = await listAudit(db, caller.org, { ...filter, cursor, limit: ROWS });
        const entries = items.map((entry) => ({ ...entry, lines: linesOf(entry) }));
        const nameOf = await readNames(
          db,
          caller.org,
          entries.flatMap(({ lines }) => subjectsIn(lines)),
        );
        const pages = items.flatMap(({ target: { kind, id } }) =>
          kind === "page" && id ? [itemRef(kind, id)] : [],
        );
        const titles = await visibleTitles(caller, pages);

        const what = ({ action, target: { kind, id, name } }: LoggedEntry) => (
          <span class="lines">
            {actionName(action)}
            {id && (
              <a href={placePath(place, { target: id })}>
                <bdi>{(kind === "page" ? titles.get(itemRef(kind, id)) : name) ?? id}</bdi>
              </a>
            )}
          </span>
        );
        const download = (
          <a class="button" href={orgPath(caller, `${PATH}/export`, filter)}>
            Export CSV
          </a>
        );
        return html(
          <AdminFrame
            caller={caller}
            current={PATH}
            title="Audit log"
            lead="Every change to permissions, keys and settings. Times are in UTC."
            actions={download}
          >
            <Filters place={place} filter={filter} kinds={await loggedKinds(db, caller.org)} />
            <div class="log">
              <Table
                place={place}
                list={{ items: entries, next }}
                empty={["No entries match", "Try a wider filter."]}
                columns={{
                  When: ({ at }) => (
                    <time class="lines" datetime={at}>
                      {at.slice(0, 10)} <small>{at.slice(11, 19)}</small>
                    </time>
                  ),
                  Who: (entry) => who(place, entry),
                  What: what,
                  "Before and after": ({ lines }) => <Changes lines={lines} nameOf={nameOf} />,
                }}
              />
            </div>
          </AdminFrame>,
        );
      },
    }),
    route({
      method: "GET",
      path: `${ADMIN}/audit/export`,
      summary: "The audit log as CSV",
      guard: guards.admin,
      query: filterForm,
      handle: ({ caller, query }) => exportAudit(db, caller.org, query),
    }),
  ];
}
