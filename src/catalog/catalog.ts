import type { Clock } from "../platform/clock.ts";
import type { Db } from "../platform/database/database.ts";
import { deleteGroup, putGroups } from "./groups.ts";
import { deletePage, putPages } from "./pages.ts";
import { createMissingPeople, deletePerson, putPeople } from "./people.ts";
import type { CatalogRecord, RecordKind, RecordOf } from "./records.ts";
import type { Located, Writing } from "./rows.ts";
import { createMissingSpaces, deleteSpace, putSpaces } from "./spaces.ts";
import { markRankingsStale } from "./stale-rankings.ts";
import { writeVersioned } from "./versions.ts";

/** Each call is all or nothing, and returns how many records it changed. */
export interface Catalog {
  /** `createMissing` adds the authors and the spaces that the pages name. */
  put(org: string, records: Located<CatalogRecord>[], options?: { createMissing?: boolean }): Promise<number>;
  delete(org: string, kind: RecordKind, id: string): Promise<number>;
  createMissingPeople(org: string, ids: string[]): Promise<number>;
}

type Step = (writing: Writing) => Promise<number>;

const DELETE = { user: deletePerson, group: deleteGroup, space: deleteSpace, page: deletePage };

export function createCatalog(db: Db, clock: Clock): Catalog {
  function change(org: string, steps: { access?: Step; items?: Step }): Promise<number> {
    return db.transaction().execute(async (transaction) => {
      const now = new Date(clock());
      let changed = 0;
      for (const scope of ["access", "items"] as const) {
        const step = steps[scope];
        if (!step) continue;
        changed += await writeVersioned(transaction, org, scope, (version) =>
          step({ transaction, org, version, now }),
        );
      }
      if (changed > 0) await markRankingsStale(transaction, [org]);
      return changed;
    });
  }

  return {
    put(org, records, { createMissing = false } = {}) {
      const ofKind = <Kind extends RecordKind>(kind: Kind) =>
        records.filter((record): record is Located<RecordOf<Kind>> => record.kind === kind);
      const pages = ofKind("page");
      const referring = createMissing ? pages : [];

      const access: Step = async (writing) =>
        (await putPeople(writing, ofKind("user"))) +
        (await putGroups(writing, ofKind("group"))) +
        (await putSpaces(writing, ofKind("space"))) +
        (await createMissingPeople(writing, [...new Set(referring.map(({ author }) => author))])) +
        (await createMissingSpaces(writing, [...new Set(referring.map(({ space }) => space))]));

      return change(org, {
        access: pages.length < records.length || createMissing ? access : undefined,
        items: pages.length > 0 ? (writing) => putPages(writing, pages) : undefined,
      });
    },

    delete: (org, kind, id) =>
      change(org, {
        [kind === "page" ? "items" : "access"]: (writing: Writing) => DELETE[kind](writing, id),
      }),

    createMissingPeople: (org, ids) =>
      change(org, { access: (writing) => createMissingPeople(writing, ids) }),
  };
}
