import { sql } from "kysely";
import { z } from "zod";
import { type Acting, KEY_ID_LENGTH } from "../audit/actor.ts";
import { audit } from "../audit/audit.ts";
import { writeVersioned } from "../catalog/versions.ts";
import { DAY } from "../platform/clock.ts";
import type { Db } from "../platform/database/database.ts";
import { listOf, text } from "../platform/fields.ts";
import { notFound, Problem } from "../platform/problem.ts";
import type { Credentials } from "./credentials.ts";
import { hashOf } from "./secrets.ts";

export const KEY_SCOPES = ["sync", "events", "scim", "analytics"] as const;
export type KeyScope = (typeof KEY_SCOPES)[number];

/** Few enough to list on one page. */
const MAX_KEYS = 100;

export const newKeySchema = z.strictObject({
  name: text(100),
  scopes: listOf(z.enum(KEY_SCOPES), 10).refine(
    (scopes) => scopes.length > 0,
    "must hold at least one scope",
  ),
  expiresInDays: z.number().int().min(1).max(3650).optional(),
});

export const keySchema = z.object({
  id: z.string(),
  name: z.string(),
  scopes: z.array(z.string()),
  createdAt: z.iso.datetime(),
  expiresAt: z.iso.datetime().nullable(),
});
export type Key = z.infer<typeof keySchema>;

export async function listKeys(db: Db, org: string): Promise<Key[]> {
  const rows = await db
    .selectFrom("credentials")
    .select(["hash", "name", "scope", "created_at", "expires_at"])
    .where("org", "=", org)
    .where("person", "is", null)
    .where("kind", "=", "key")
    .orderBy("created_at", "desc")
    .orderBy("hash")
    .execute();
  return rows.map((row) => ({
    id: row.hash.slice(0, KEY_ID_LENGTH),
    name: row.name ?? "",
    scopes: row.scope.split(" "),
    createdAt: row.created_at.toISOString(),
    expiresAt: row.expires_at?.toISOString() ?? null,
  }));
}

export async function createKey(
  credentials: Credentials,
  transaction: Db,
  by: Acting,
  wanted: { name: string; scopes: KeyScope[] | ["full"]; expiresInDays?: number },
): Promise<{ id: string; secret: string }> {
  const { org, actor } = by;
  const { name, expiresInDays } = wanted;
  const scopes = [...new Set(wanted.scopes)];
  if (actor.kind !== "operator") {
    if (scopes.includes("full"))
      throw new Problem(403, "Only the operator makes a key that can act as a person.");
    if ((await listKeys(transaction, org)).length >= MAX_KEYS) {
      throw new Problem(409, `An organisation may have ${MAX_KEYS} keys. Revoke one first.`);
    }
  }
  const { secret, expiresAt } = await credentials.issue(
    { org, kind: "key", scope: scopes.join(" "), name, lifetimeMs: expiresInDays && expiresInDays * DAY },
    transaction,
  );
  const id = hashOf(secret).slice(0, KEY_ID_LENGTH);
  await audit(transaction, by, [{ action: "key.created", target: id, after: { name, scopes, expiresAt } }]);
  return { id, secret };
}

export async function revokeKey(db: Db, by: Acting, id: string): Promise<void> {
  await db.transaction().execute((transaction) =>
    writeVersioned(transaction, by.org, "credentials", async () => {
      const { name, scope } = await transaction
        .deleteFrom("credentials")
        .where("org", "=", by.org)
        .where("person", "is", null)
        .where("kind", "=", "key")
        .where(sql`left(hash, ${sql.lit(KEY_ID_LENGTH)})`, "=", id)
        .returning(["name", "scope"])
        .executeTakeFirstOrThrow(() => notFound("key"));
      await audit(transaction, by, [
        { action: "key.revoked", target: id, before: { name, scopes: scope.split(" ") } },
      ]);
      return 1;
    }),
  );
}
