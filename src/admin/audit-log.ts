import { Readable } from "node:stream";
import { sql } from "kysely";
import { z } from "zod";
import { ACTOR_KINDS } from "../audit/actor.ts";
import { csvDownload, toCsv } from "../platform/csv.ts";
import type { Db } from "../platform/database/database.ts";
import { id, pagingQuery } from "../platform/fields.ts";
import { cutPage, type Page, readCursorAs } from "../platform/keyset.ts";
import { readNames } from "./subjects.ts";

const time = z
  .union([z.iso.datetime({ offset: true }), z.iso.date()], "must be an ISO 8601 date, or a time with a zone")
  .refine((iso) => !/^(?:0000|0001|9999)-/.test(iso), "must be in the years 2 to 9998");

export const auditFilter = z.object({
  /** A whole action, such as `space.changed`, or its first word. */
  action: z
    .string()
    .regex(/^[\w.-]{1,100}$/, "must be an action, such as space or space.changed")
    .optional(),
  actorKind: z.enum(ACTOR_KINDS).optional(),
  actor: id.optional(),
  target: id.optional(),
  from: time.optional(),
  to: time.optional(),
});
export type AuditFilter = z.infer<typeof auditFilter>;
export const auditQuery = auditFilter.extend(pagingQuery.shape);

const values = z.record(z.string(), z.unknown()).nullable();
const optionalText = z.string().nullable();

export const loggedEntry = z.object({
  id: z.string(),
  at: z.iso.datetime(),
  actor: z.object({ kind: z.enum(ACTOR_KINDS), id: optionalText, name: optionalText, key: optionalText }),
  action: z.string(),
  target: z.object({ kind: z.string(), id: optionalText, name: optionalText }),
  before: values,
  after: values,
});
export type LoggedEntry = z.infer<typeof loggedEntry>;

const place = z.tuple([z.int().min(0).max(Date.UTC(9999, 0)), z.string().regex(/^\d{1,15}$/)]);

const kindOf = (action: string): string => action.split(".")[0] ?? "";

/** A date alone is a whole day in UTC, and both ends are included. */
const endOf = (to: string): Date => new Date(to.includes("T") ? to : `${to}T23:59:59.999Z`);

/** Newest first. People, groups and spaces get the names they have now; an item never gets its title. */
export async function listAudit(
  db: Db,
  org: string,
  query: z.infer<typeof auditQuery>,
): Promise<Page<LoggedEntry>> {
  const { action, actorKind, actor, target, from, to, limit } = query;
  const after = readCursorAs(query.cursor, place);
  let select = db.selectFrom("audit_entries").selectAll().where("org", "=", org);
  if (action) select = select.where(sql`split_part(action, '.', 1)`, "=", kindOf(action));
  if (action?.includes(".")) select = select.where("action", "=", action);
  if (actorKind) select = select.where("actor_kind", "=", actorKind);
  if (actor) select = select.where("actor_id", "=", actor);
  if (target) select = select.where("target", "=", target);
  if (from) select = select.where("at", ">=", new Date(from));
  if (to) select = select.where("at", "<=", endOf(to));
  if (after) select = select.where(sql<boolean>`(at, id) < (${new Date(after[0])}, ${Number(after[1])})`);
  const rows = await select
    .orderBy("at", "desc")
    .orderBy("id", "desc")
    .limit(limit + 1)
    .execute();

  const { items, next } = cutPage(rows, limit, ({ at, id }) => [at.getTime(), String(id)]);
  const nameOf = await readNames(
    db,
    org,
    items.flatMap((row) => [`user:${row.actor_id}`, `${kindOf(row.action)}:${row.target}`]),
  );
  return {
    items: items.map(({ id, at, actor_kind, actor_id, key_name, action, target, before, after }) => {
      const kind = kindOf(action);
      const actorName = actor_kind === "person" ? nameOf(`user:${actor_id}`).name : key_name;
      const recorded = after?.name ?? before?.name;
      const targetName = nameOf(`${kind}:${target}`).name ?? (typeof recorded === "string" ? recorded : null);
      return {
        id: String(id),
        at: at.toISOString(),
        actor: { kind: actor_kind, id: actor_id || null, name: actorName, key: key_name },
        action,
        target: { kind, id: target || null, name: targetName },
        before,
        after,
      };
    }),
    next,
  };
}

/** The first words of the actions in the log. It hops through the index from one to the next. */
export async function loggedKinds(db: Db, org: string): Promise<string[]> {
  const { rows } = await sql<{ kind: string }>`
    with recursive kinds as (
      select '' collate "C" as kind
      union all
      select (
        select split_part(action, '.', 1) from audit_entries
        where org = ${org} and split_part(action, '.', 1) > kind order by 1 limit 1
      ) from kinds where kind is not null
    ) select kind from kinds where kind <> ''`.execute(db);
  return rows.map(({ kind }) => kind);
}

const ROWS_PER_READ = 1000;
const COLUMNS: Record<string, (entry: LoggedEntry) => unknown> = {
  at: ({ at }) => at,
  "actor.kind": ({ actor }) => actor.kind,
  "actor.id": ({ actor }) => actor.id,
  "actor.name": ({ actor }) => actor.name,
  "actor.key": ({ actor }) => actor.key,
  action: ({ action }) => action,
  "target.id": ({ target }) => target.id,
  "target.name": ({ target }) => target.name,
  before: ({ before }) => before,
  after: ({ after }) => after,
};

const cellsOf = (entry: LoggedEntry): unknown[] => Object.values(COLUMNS).map((cell) => cell(entry));

/** Every matching entry as CSV, read as fast as the client takes it. */
export async function exportAudit(db: Db, org: string, filter: AuditFilter): Promise<Response> {
  const read = (cursor?: string) => listAudit(db, org, { ...filter, limit: ROWS_PER_READ, cursor });

  // Read before the answer starts, so that an outage is a 503 and not an empty file.
  let page = await read();
  async function* chunks(): AsyncGenerator<Buffer> {
    yield Buffer.from(toCsv([Object.keys(COLUMNS), ...page.items.map(cellsOf)], { bom: true }));
    while (page.next) {
      page = await read(page.next);
      yield Buffer.from(toCsv(page.items.map(cellsOf), { bom: false }));
    }
  }
  return csvDownload(
    "audit-log",
    Readable.toWeb(Readable.from(chunks(), { objectMode: false })) as ReadableStream,
  );
}
