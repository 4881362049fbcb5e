import { erasedAmong } from "../catalog/tombstones.ts";
import { readVersions, type Versions } from "../catalog/versions.ts";
import type { Stores } from "../platform/stores.ts";

/**
 * Queues again the erasures that overtook a copy of the catalog, whose rows may have reached the warehouse after
 * the purge. `began` holds the versions from before the copy read anything.
 */
export async function eraseOvertakenCopies(
  services: Pick<Stores, "db" | "runPrepared">,
  began: Map<string, Versions>,
  copiedPeople: Map<string, string[]>,
): Promise<void> {
  const { db } = services;
  // Read before the tombstones, so that an id which returns later has newer rows than these versions.
  const ended = await readVersions(services, [...began.keys()]);
  for (const [org, { erasures }] of began) {
    const now = ended.get(org);
    if (!now) await db.insertInto("pending_erasures").values({ org }).execute();
    if (!now || now.erasures === erasures) continue;
    const erased = await erasedAmong({ transaction: db, org }, copiedPeople.get(org) ?? []);
    for (const person of erased.keys())
      await db.insertInto("pending_erasures").values({ org, person, access_version: now.access }).execute();
  }
}
