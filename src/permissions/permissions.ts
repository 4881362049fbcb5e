import { readVersions, type Versions } from "../catalog/versions.ts";
import { MINUTE } from "../platform/clock.ts";
import { coalesceByKey, OVERLAPPING } from "../platform/coalesce.ts";
import { ensure } from "../platform/collections.ts";
import type { Database } from "../platform/database/database.ts";
import { MemoryBound } from "../platform/memory-bound.ts";
import { AccessIndex } from "./access-index.ts";
import { ItemIndex } from "./item-index.ts";
import { SpaceSlots } from "./space-set.ts";
import type { Viewer } from "./viewer.ts";

/** What a process holds of one organisation. Features hang their own state on it with a WeakMap, and share its eviction. */
export interface Resident {
  access: AccessIndex;
  items: ItemIndex;
  /** The version of erasures when it was made. */
  erasures: number;
}

/** An organisation as one request sees it: with versions read after the request arrived. */
export interface InOrganisation {
  org: string;
  versions: Versions;
  resident: Resident;
}

export interface AsPerson extends InOrganisation {
  viewer: Viewer;
}

export interface Permissions {
  /**
   * Nothing if the organisation is gone. Requests that arrive together share one query, begun after they arrived.
   * Throws 503 if the versions cannot be read: there is no guessing.
   */
  enter(org: string): Promise<InOrganisation | undefined>;
  /** How many organisations this process holds. */
  countResidents(): number;
}

const IDLE_MS = 15 * MINUTE;

export function createPermissions(database: Pick<Database, "db" | "runPrepared">): Permissions {
  const residents = new MemoryBound<Resident>(IDLE_MS);

  function createResident(org: string, erasures: number): Resident {
    const slots = new SpaceSlots();
    return {
      access: new AccessIndex(database.db, org, slots),
      items: new ItemIndex(database.db, org, slots),
      erasures,
    };
  }

  function enterAt(org: string, versions: Versions | undefined): InOrganisation | undefined {
    // An erasure leaves no rows that a delta could tell of, so all that is held is read afresh.
    if (!versions || (residents.get(org)?.erasures ?? 0) < versions.erasures) residents.delete(org);
    if (!versions) return undefined;
    return { org, versions, resident: ensure(residents, org, () => createResident(org, versions.erasures)) };
  }

  return {
    countResidents: () => residents.size,
    enter: coalesceByKey(async (orgs) => {
      const versionsByOrg = await readVersions(database, orgs);
      return orgs.map((org) => enterAt(org, versionsByOrg.get(org)));
    }, OVERLAPPING),
  };
}

/** The id in addresses, unlike `org`, which is the key in the stores. */
export const orgIdOf = ({ resident }: InOrganisation): string => resident.access.organisation.id;
