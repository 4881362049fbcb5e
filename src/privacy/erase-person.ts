import { randomBytes } from "node:crypto";
import { type RawBuilder, sql } from "kysely";
import { announceItems } from "../catalog/item-announcements.ts";
import type { CatalogWriting } from "../catalog/management.ts";
import { ANONYMOUS, addTombstone } from "../catalog/tombstones.ts";
import { lockVersions, raiseVersions, writeVersioned } from "../catalog/versions.ts";
import { type Db, jsonb } from "../platform/database/database.ts";
import type { ItemRef } from "../platform/item-ref.ts";
import type { DataSubject, PersonalData } from "./personal-data.ts";

/**
 * Removes what the person did and unsigns what they wrote, under the lock of every version.
 * Returns what each feature wants its `purge` to know.
 */
export async function eraseActivity(
  transaction: Db,
  subject: DataSubject,
  features: PersonalData[],
): Promise<unknown[]> {
  const { org, person } = subject;
  const notes: unknown[] = [];
  // Features go first, while they can still tell what the person wrote.
  for (const feature of features) notes.push(await feature.erase?.(transaction, subject));

  for (const table of ["likes", "marks", "credentials", "idempotency_keys"] as const) {
    await transaction.deleteFrom(table).where("org", "=", org).where("person", "=", person).execute();
  }
  await sql`delete from marks where org = ${org} and target = ${person} and kind ~* 'user|person'`.execute(
    transaction,
  );
  await sql`update comments set author = ${ANONYMOUS} where org = ${org} and author = ${person}`.execute(
    transaction,
  );
  await writeVersioned(transaction, org, "items", async (version) => {
    const user = `user:${person}`;
    const { rows } = await sql<{ ref: ItemRef }>`
      with restricted_in_foyer as (
        update page_restrictions set subjects = array_remove(subjects, ${user})
        where org = ${org} and ${user} = any(subjects) returning ref
      )
      update items set version = ${version}, restricted_to = array_remove(restricted_to, ${user}),
        author = case when author = ${person} then ${ANONYMOUS} else author end
      where org = ${org}
        and (author = ${person} or ${user} = any(restricted_to) or ref in (select ref from restricted_in_foyer))
      returning ref`.execute(transaction);
    const refs = rows.map(({ ref }) => ref);
    await announceItems(transaction, org, refs);
    return refs.length;
  });
  return notes;
}

/** Rights go too, or whoever is given the id next would inherit them. */
async function eraseRights({ transaction, org, version }: CatalogWriting, person: string): Promise<void> {
  const user = `user:${person}`;
  for (const statement of [
    sql`delete from people where org = ${org} and id = ${person}`,
    sql`delete from memberships where org = ${org} and member = ${user}`,
    sql`update spaces set version = ${version},
          grants = jsonb_path_query_array(grants, '$[*] ? (@.subject != $user)', ${jsonb({ user })})
        where org = ${org} and grants @> ${jsonb([{ subject: user }])}`,
  ]) {
    await statement.execute(transaction);
  }
}

/** A random alias takes the id's place, so that the log still shows which changes were one person's. */
async function eraseFromAudit({ transaction, org }: CatalogWriting, person: string): Promise<void> {
  const alias = `erased-${randomBytes(5).toString("hex")}`;
  const user = JSON.stringify(`user:${person}`);
  const isActor = sql`(actor_kind = 'person' and actor_id = ${person})`;
  const isTarget = sql`(action like 'user.%' and target = ${person})`;
  const scrubbed = (side: RawBuilder<unknown>) => sql`
    replace(${side}::text, ${user}, ${JSON.stringify(`user:${alias}`)})::jsonb
      - case when ${isTarget} then array['name', 'email'] else '{}' end`;
  await sql`
    update audit_entries set
      actor_id = case when ${isActor} then ${alias} else actor_id end,
      target = case when ${isTarget} then ${alias} else target end,
      before = ${scrubbed(sql`before`)}, after = ${scrubbed(sql`after`)}
    where org = ${org}
      and (${isActor} or ${isTarget} or strpos(before::text, ${user}) > 0 or strpos(after::text, ${user}) > 0)
  `.execute(transaction);
}

/** All that PostgreSQL's part of an erasure takes, in the transaction that deletes the person. */
export async function erasePerson(
  writing: CatalogWriting,
  person: string,
  features: PersonalData[],
): Promise<void> {
  const { transaction, org, version } = writing;
  // Waits for the person's writes that have begun. Before the other versions, which those writes may need.
  await sql`select from people where org = ${org} and id = ${person} for update`.execute(transaction);
  await lockVersions(transaction, org);
  const notes = await eraseActivity(transaction, { org, person }, features);
  await eraseRights(writing, person);
  await eraseFromAudit(writing, person);
  await addTombstone(writing, person);
  await raiseVersions(transaction, org, ["credentials", "erasures"]);
  await transaction
    .insertInto("pending_erasures")
    .values({ org, person, access_version: version, notes: jsonb(notes) })
    .execute();
}
