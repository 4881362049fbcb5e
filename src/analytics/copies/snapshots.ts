import { sql } from "kysely";
import type { Grant } from "../../catalog/records.ts";
import { type Settings, withDefaults } from "../../catalog/settings-schema.ts";
import type { Versions } from "../../catalog/versions.ts";
import type { Db } from "../../platform/database/database.ts";
import { questionsOf } from "../question-times.ts";
import { rosterOf } from "../roster.ts";
import { LEAST_CROWD } from "../thresholds.ts";

export function isOpenToEveryone(grants: Grant[], { allowPublic }: Settings): boolean {
  return grants.some(({ subject }) => subject === "everyone" || (subject === "public" && allowPublic));
}

/** The row of `report_organisations`. */
export async function* organisationRow(
  db: Db,
  org: string,
  _after: number,
  versions: Versions,
): AsyncGenerator<unknown[][]> {
  const found = await db.selectFrom("organisations").selectAll().where("org", "=", org).executeTakeFirst();
  if (!found) return;
  const settings = withDefaults(found.settings);
  const roster = await rosterOf(db, org, versions.access);
  const isCrowd = roster.peopleOf("everyone").size >= LEAST_CROWD;
  const stored = await db
    .selectFrom("spaces")
    .selectAll()
    .where("org", "=", org)
    .where("deleted", "=", false)
    .execute();
  const spaces = stored.map(({ id, name, grants }) => ({
    id,
    name,
    open: isCrowd && isOpenToEveryone(grants, settings),
  }));
  const groups = [...roster.groups.values()]
    .map(({ id, name }) => ({
      id,
      name,
      members: roster.peopleOf(`group:${id}`).size,
      within: roster.within(id),
    }))
    .filter(({ members }) => members >= LEAST_CROWD);
  yield [[found.id, found.name, spaces, groups]];
}

/** The row of `report_questions`. */
export async function* questionsRow(db: Db, org: string): AsyncGenerator<unknown[][]> {
  const { rows } = await sql`
    select day, space, count(*) as questions, count(hours) as answered, count(accepted_answer) as accepted,
      sum(answer_count)::int as answers, coalesce(sum(hours), 0) as hours
    from ${questionsOf(org)} group by day, space`.execute(db);
  yield [[rows]];
}
