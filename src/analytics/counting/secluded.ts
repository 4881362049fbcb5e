import { sql } from "kysely";
import { readSettings } from "../../catalog/settings.ts";
import type { Versions } from "../../catalog/versions.ts";
import { ItemIndex } from "../../permissions/item-index.ts";
import { SpaceSlots } from "../../permissions/space-set.ts";
import type { Db } from "../../platform/database/database.ts";
import type { ItemRef } from "../../platform/item-ref.ts";
import { recentlyUsed } from "../recently-used.ts";
import { restrictionsOf } from "../restrictions.ts";
import { rosterOf } from "../roster.ts";
import { LEAST_CROWD } from "../thresholds.ts";

/** Each change of access needs the same restricted pages again. Kept, they cost only what changed. */
const indexesOf = recentlyUsed<ItemIndex>();

async function readRestrictedBySpace(db: Db, org: string) {
  const { rows } = await sql<{ space: string; subjects: string[]; refs: ItemRef[] }>`
    select space, to_json(subjects) as subjects, json_agg(ref) as refs from ${restrictionsOf(org)}
    group by space, restricted.subjects`.execute(db);
  return Map.groupBy(rows, ({ space }) => space);
}

/**
 * The spaces, and the restricted pages, that one to four people may open. What nobody may open points at nobody.
 * Without `gates`, it looks at all the restricted pages.
 */
export async function readSecluded(
  db: Db,
  org: string,
  versions: Versions,
  gates?: ItemRef[],
): Promise<{ spaces: string[]; gates: ItemRef[] }> {
  const { allowPublic } = await readSettings(db, org);
  const roster = await rosterOf(db, org, versions.access);
  const stored = await db.selectFrom("spaces").select(["id", "grants"]).where("org", "=", org).execute();
  const granted = new Map(
    stored.map(({ id, grants }) => [
      id,
      grants.map(({ subject }) => subject).filter((subject) => subject !== "public" || allowPublic),
    ]),
  );
  function audienceOf(space: string, restrictions: readonly Iterable<string>[] = []): number {
    const lists = [...restrictions.map((subjects) => [...subjects]), granted.get(space) ?? []];
    return roster.countInAll(lists, LEAST_CROWD);
  }
  const isFew = (audience: number): boolean => audience > 0 && audience < LEAST_CROWD;

  // Loading pages is slow. None in a space can be secluded if a crowd passes all of that space's restrictions.
  const suspects =
    gates ??
    [...(await readRestrictedBySpace(db, org))].flatMap(([space, restricted]) => {
      const all = restricted.map(({ subjects }) => subjects);
      return audienceOf(space, all) < LEAST_CROWD ? restricted.flatMap(({ refs }) => refs) : [];
    });

  // After an erasure it is read afresh, as the home page's is.
  const key = `${org}:${versions.erasures}`;
  const index = indexesOf(db).get(key) ?? new ItemIndex(db, org, new SpaceSlots());
  indexesOf(db).set(key, index);
  const nodes = await index.load(suspects, versions);
  return {
    spaces: [...granted.keys()].filter((space) => isFew(audienceOf(space))),
    gates: nodes.flatMap((node) =>
      node.item && isFew(audienceOf(node.item.space.id, node.restrictions())) ? node.item.ref : [],
    ),
  };
}
