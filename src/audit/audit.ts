import { isDeepStrictEqual } from "node:util";
import { type Generated, sql } from "kysely";
import { type Db, jsonb } from "../platform/database/database.ts";
import type { Acting, Actor } from "./actor.ts";

declare module "../platform/database/tables.ts" {
  interface Tables {
    audit_entries: {
      org: string;
      at: Generated<Date>;
      id: Generated<number>;
      actor_kind: Actor["kind"];
      actor_id: string | null;
      key_name: string | null;
      action: string;
      target: string;
      before: Record<string, unknown> | null;
      after: Record<string, unknown> | null;
    };
  }
}

/** Admins read every entry, so none may hold a secret, or the title or text of an item. */
export interface AuditEntry {
  /** The kind of the target and what happened to it, such as `space.changed`. */
  action: `${string}.${string}`;
  /** The target's id; left out when it is the organisation. */
  target?: string;
  before?: object;
  after?: object;
}

/** Call it inside the transaction that makes the change, so that neither exists without the other. */
export async function audit(transaction: Db, { org, actor }: Acting, entries: AuditEntry[]): Promise<void> {
  if (entries.length === 0) return;
  await sql`
    insert into audit_entries (org, actor_kind, actor_id, key_name, action, target, before, after)
    select ${org}, ${actor.kind}, ${actor.id ?? null}, ${actor.keyName ?? null}, action, coalesce(target, ''), before, after
    from jsonb_to_recordset(${jsonb(entries)}) as entry (action text, target text, before jsonb, after jsonb)
  `.execute(transaction);
}

/** The fields that differ, as they were and as they are; nothing if none does. */
export function differences(before: object, after: object): { before: object; after: object } | undefined {
  const was = new Map(Object.entries(before));
  const is = new Map(Object.entries(after));
  const changed = [...new Set([...was.keys(), ...is.keys()])].filter(
    (field) => !isDeepStrictEqual(was.get(field), is.get(field)),
  );
  if (changed.length === 0) return undefined;
  const pick = (values: Map<string, unknown>) =>
    Object.fromEntries(changed.map((field) => [field, values.get(field) ?? null]));
  return { before: pick(was), after: pick(is) };
}
