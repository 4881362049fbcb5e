import { type RawBuilder, sql } from "kysely";
import type { AsPerson } from "../permissions/permissions.ts";
import { allVisible } from "../permissions/visible.ts";
import type { Clock } from "../platform/clock.ts";
import type { Db } from "../platform/database/database.ts";
import type { ItemRef } from "../platform/item-ref.ts";
import type { Warehouse } from "../platform/warehouse/warehouse.ts";
import type { DataSubject, PersonalData } from "./personal-data.ts";

export interface ExportServices {
  db: Db;
  warehouse: Warehouse;
  clock: Clock;
  personalData: PersonalData[];
}

type Row = Record<string, unknown> & { item?: ItemRef };

function queriesFor({ org, person }: DataSubject): Record<string, RawBuilder<Row>> {
  const whose = (column: string) => sql`where org = ${org} and ${sql.id(column)} = ${person}`;
  return {
    groups: sql`
      select id, name from groups where org = ${org}
        and id in (select group_id from memberships where org = ${org} and member = ${`user:${person}`} and present)`,
    written: sql`select ref as item, created_at as "createdAt" from items ${whose("author")} and not deleted`,
    comments: sql`select item, body, created_at as "createdAt" from comments ${whose("author")} order by position`,
    likes: sql`select item from likes ${whose("person")} and liked`,
    hidden: sql`select target as item from marks ${whose("person")} and present and kind = 'hidden'`,
    following: sql`select kind, target from marks ${whose("person")} and present and kind <> 'hidden'`,
    signIns: sql`
      select kind, created_at as "createdAt", expires_at as "expiresAt" from credentials ${whose("person")}`,
    changesAsAdmin: sql`
      select action, at from audit_entries ${whose("actor_id")} and actor_kind = 'person' order by at`,
  };
}

const ACTIVITY = `
  SELECT type, item, formatDateTime(events.at, '%FT%TZ') AS at FROM events FINAL
  WHERE org = {org:String} AND person = {person:String} ORDER BY micros`;

/** Listed, so that a new section stays private until someone decides otherwise. */
const WITHOUT_HISTORY = ["groups", "written", "comments", "following", "signIns", "changesAsAdmin"];

export const HISTORY_WITHHELD =
  "An admin could have arranged the way that you signed in, so your history and activity are left out. " +
  "For all of your data, ask whoever runs Foyer for a sign-in link.";

/** What is held about the caller: all of it, `withHistory`. An item that they may no longer open appears as null. */
export async function exportPerson(
  services: ExportServices,
  caller: AsPerson,
  { withHistory }: { withHistory: boolean },
): Promise<object> {
  const { db, warehouse, clock, personalData } = services;
  const subject = { org: caller.org, person: caller.viewer.person.id };
  const sections: Record<string, Row[]> = {};
  if (withHistory) sections.activity = await warehouse.select<Row>(ACTIVITY, { ...subject });
  for (const [name, query] of Object.entries(queriesFor(subject))) {
    if (withHistory || WITHOUT_HISTORY.includes(name)) sections[name] = (await query.execute(db)).rows;
  }

  const refs = new Set(Object.values(sections).flatMap((rows) => rows.flatMap(({ item }) => item ?? [])));
  const items = await allVisible(caller, [...refs]);
  const visible = new Map(items.map(({ ref, title, url }) => [ref, { ref, title, url }]));

  const download: Record<string, unknown> = {
    exportedAt: new Date(clock()),
    organisation: caller.resident.access.organisation,
    person: await db
      .selectFrom("people")
      .select(["id", "name", "email", "admin", "guest", "bot"])
      .where("org", "=", subject.org)
      .where("id", "=", subject.person)
      .executeTakeFirst(),
  };
  for (const [name, rows] of Object.entries(sections)) {
    download[name] = rows.map((row) => (row.item ? { ...row, item: visible.get(row.item) ?? null } : row));
  }
  if (!withHistory) return { withheld: HISTORY_WITHHELD, ...download };
  for (const feature of personalData) Object.assign(download, await feature.export?.(subject));
  return download;
}
