import { sql } from "kysely";
import { z } from "zod";
import { type Grant, ROLES } from "../catalog/records.ts";
import { readSettings } from "../catalog/settings.ts";
import type { Caller } from "../identity/guards.ts";
import { type Db, jsonb } from "../platform/database/database.ts";
import { readSpace } from "./spaces.ts";

const NAMES_SHOWN = 8;

const affected = z.object({
  count: z.number(),
  some: z.array(z.object({ id: z.string(), name: z.string() })),
});
export type Affected = z.infer<typeof affected>;

/** Active people by what happens to their role in the space, and whether signed-out visitors are affected. */
export const grantImpact = z.object({
  gain: affected,
  lose: affected,
  promoted: affected,
  demoted: affected,
  signedOut: z.enum(["gain", "lose"]).nullable(),
  revision: z.string(),
});
export type GrantImpact = z.infer<typeof grantImpact>;
type Effect = "gain" | "lose" | "promoted" | "demoted";

const rankOf = ({ role }: Grant): number => ROLES.indexOf(role) + 1;

/** The highest role among the grants to these subjects; 0 is none. */
function highest(grants: Grant[], subjects: string[]): number {
  return Math.max(0, ...grants.filter(({ subject }) => subjects.includes(subject)).map(rankOf));
}

/** What saving these grants would do. It changes nothing. */
export async function previewGrants(
  db: Db,
  caller: Caller,
  space: string,
  wanted: Grant[],
): Promise<GrantImpact> {
  const { org } = caller;
  const { grants: stored, revision } = await readSpace(db, caller, space);
  const open = (await readSettings(db, org)).allowPublic ? ["public"] : [];
  const floor = (grants: Grant[]) =>
    sql`case when guest then ${highest(grants, open)}::int else ${highest(grants, [...open, "everyone"])}::int end`;
  const granted = [
    ...stored.map((grant) => ({ subject: grant.subject, before: rankOf(grant), after: 0 })),
    ...wanted.map((grant) => ({ subject: grant.subject, before: 0, after: rankOf(grant) })),
  ];

  // `offset 0` keeps each step an index lookup, and grouping stands in for a join: no plan depends on statistics.
  const { rows } = await sql<Affected & { effect: Effect }>`
    with recursive reached as (
      select subject collate "C" as subject, max(before) as before, max(after) as after
      from jsonb_to_recordset(${jsonb(granted)}) as granted (subject text, before int, after int) group by 1
      union
      select member, before, after from reached, lateral (
        select member from memberships where org = ${org} and group_id = substr(subject, 7) and present offset 0
      ) as members where subject like 'group:%'
    ), roles as (
      select id, max(name) as name, max(before) as before, max(after) as after from (
        select id, name, ${floor(stored)} as before, ${floor(wanted)} as after
        from people where org = ${org} and active and not deleted
        union all
        select substr(subject, 6), null, before, after from reached where subject like 'user:%'
      ) as sources group by id
    ), effects as materialized (
      select id, name, case when before = 0 then 'gain' when after = 0 then 'lose'
        when after > before then 'promoted' else 'demoted' end as effect
      from roles where name is not null and before <> after
    )
    select effect, count(*)::int as count, (
      select json_agg(person) from (
        select id, name from effects where effect = counted.effect order by name collate "C", id limit ${NAMES_SHOWN}
      ) as person
    ) as some from effects as counted group by effect`.execute(db);

  const of = (wantedEffect: Effect): Affected => {
    const { count = 0, some = [] } = rows.find(({ effect }) => effect === wantedEffect) ?? {};
    return { count, some };
  };
  const [wasOpen, isOpen] = [stored, wanted].map((grants) => highest(grants, open) > 0);
  return {
    gain: of("gain"),
    lose: of("lose"),
    promoted: of("promoted"),
    demoted: of("demoted"),
    signedOut: wasOpen === isOpen ? null : isOpen ? "gain" : "lose",
    revision,
  };
}
