import { sql } from "kysely";
import { z } from "zod";
import { anyOf, type Db } from "../platform/database/database.ts";
import type { Page } from "../platform/keyset.ts";
import { invalid } from "../platform/problem.ts";
import { listByName, searchQuery } from "./listing.ts";

/** The name is null for a person or group that was deleted or has not arrived. */
export const namedSubject = z.object({ subject: z.string(), name: z.string().nullable() });
export type NamedSubject = z.infer<typeof namedSubject>;

export type NameOf = (subject: string) => NamedSubject;

export function subjectId(subject: string): string {
  return subject.slice(subject.indexOf(":") + 1);
}

/** Looks up people, groups and, written as `space:ID`, spaces. */
export async function readNames(db: Db, org: string, subjects: Iterable<string>): Promise<NameOf> {
  const wanted = [...new Set(subjects)];
  const from = (table: string, prefix: string) => sql`
    select ${prefix}::text || id as subject, name from ${sql.id(table)}
    where org = ${org} and not deleted
      and id = ${anyOf(wanted.filter((subject) => subject.startsWith(prefix)).map(subjectId))}`;
  const { rows } = await sql<{ subject: string; name: string }>`
    ${from("people", "user:")} union all ${from("groups", "group:")} union all ${from("spaces", "space:")}
  `.execute(db);
  const names = new Map(rows.map(({ subject, name }) => [subject, name]));
  names.set("everyone", "Everyone").set("public", "The public");
  return (subject) => ({ subject, name: names.get(subject) ?? null });
}

/** A mistyped id would give its right to whoever gets that id later. */
export async function refuseUnknownSubjects(
  db: Db,
  org: string,
  field: string,
  added: string[],
): Promise<void> {
  const nameOf = await readNames(db, org, added);
  const unknown = added.find((subject) => nameOf(subject).name === null);
  if (unknown) throw invalid({ field, message: `${unknown} is not a person or group of this organisation` });
}

export const subjectQuery = searchQuery.extend({ kind: z.enum(["user", "group"]).optional() });

/** People and groups to choose from. It tells no email, because space admins use it too. */
export async function findSubjects(
  db: Db,
  org: string,
  { kind, ...search }: z.infer<typeof subjectQuery>,
): Promise<Page<NamedSubject>> {
  const matching = sql`org = ${org} and not deleted`;
  const rows = sql`
    select 'user:' || id as id, id as bare_id, name from people where ${matching} and ${kind !== "group"}
    union all
    select 'group:' || id, id, name from groups where ${matching} and ${kind !== "user"}`;
  const { items, next } = await listByName<{ id: string; name: string }>(
    db,
    { rows, searched: ["name", "bare_id"] },
    search,
  );
  return { items: items.map(({ id, name }) => ({ subject: id, name })), next };
}
