import { hash } from "node:crypto";
import type { Context } from "hono";
import { type Generated, sql } from "kysely";
import type { Db } from "../database/database.ts";
import { id } from "../fields.ts";
import { Problem, parseOrRefuse } from "../problem.ts";

declare module "../database/tables.ts" {
  interface Tables {
    idempotency_keys: {
      org: string;
      person: string;
      key: string;
      fingerprint: string;
      created_id: string;
      created_at: Generated<Date>;
    };
  }
}

export function idempotencyKey(context: Context): string | undefined {
  return parseOrRefuse(id.optional(), context.req.header("idempotency-key"), "Idempotency-Key");
}

interface Attempt {
  org: string;
  person: string;
  key: string | undefined;
  /** What is asked for. A retry must ask for the same. */
  request: unknown[];
  /** The id that this attempt would create. */
  id: string;
}

/**
 * The id that an earlier attempt with this key created, or nothing if this one should go ahead. Call it
 * first in the creating transaction: a concurrent retry then waits here, and a failure frees the key.
 */
export async function createdEarlier(transaction: Db, attempt: Attempt): Promise<string | undefined> {
  const { org, person, key, request, id } = attempt;
  if (key === undefined) return undefined;
  const fingerprint = hash("sha256", JSON.stringify(request), "base64url");
  const stored = await transaction
    .insertInto("idempotency_keys")
    .values({ org, person, key, fingerprint, created_id: id })
    .onConflict((conflict) => conflict.columns(["org", "person", "key"]).doUpdateSet({ key }))
    .returning(["fingerprint", "created_id"])
    .executeTakeFirstOrThrow();
  if (stored.fingerprint !== fingerprint) {
    throw new Problem(422, "Idempotency-Key: this key was used for a different request.");
  }
  return stored.created_id === id ? undefined : stored.created_id;
}

export async function forgetOldIdempotencyKeys(db: Db): Promise<void> {
  await sql`delete from idempotency_keys where created_at < now() - interval '7 days'`.execute(db);
}
