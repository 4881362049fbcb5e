import { randomBytes } from "node:crypto";
import { z } from "zod";
import type { Db } from "../platform/database/database.ts";
import { notFound, Problem } from "../platform/problem.ts";
import { SCOPES } from "./versions.ts";

/** All keys have one length, so a key followed by any id names one thing. */
export const orgKey = z.string().regex(/^[\w-]{12}$/);

export interface Organisation {
  org: string;
  id: string;
  name: string;
}

export async function createOrganisation(transaction: Db, id: string, name: string): Promise<string> {
  const org = randomBytes(9).toString("base64url");
  await transaction
    .insertInto("organisations")
    .values({ org, id, name })
    .onConflict((conflict) => conflict.column("id").doNothing())
    .returning("org")
    .executeTakeFirstOrThrow(() => new Problem(409, "id: an organisation with this id exists."));
  await transaction
    .insertInto("versions")
    .values(SCOPES.map((scope) => ({ org, scope, version: 1 })))
    .execute();
  return org;
}

export function findOrganisation(db: Db, id: string): Promise<Organisation | undefined> {
  return db.selectFrom("organisations").select(["org", "id", "name"]).where("id", "=", id).executeTakeFirst();
}

export async function requireOrganisation(db: Db, id: string): Promise<Organisation> {
  const found = await findOrganisation(db, id);
  if (!found) throw notFound("organisation");
  return found;
}
