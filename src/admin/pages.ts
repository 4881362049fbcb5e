import { sql } from "kysely";
import { z } from "zod";
import { acting } from "../audit/actor.ts";
import { putFoyerRestriction } from "../catalog/page-restrictions.ts";
import { restriction } from "../catalog/records.ts";
import type { Caller } from "../identity/guards.ts";
import { allVisible } from "../permissions/visible.ts";
import { anyOf, type Db } from "../platform/database/database.ts";
import { id } from "../platform/fields.ts";
import { type ItemRef, idOf, itemRef } from "../platform/item-ref.ts";
import { notFound } from "../platform/problem.ts";
import { type AdminServices, administersSpace, IN_FOYER, refuseIfStale, revisionOf } from "./authority.ts";
import { namedSubject, readNames, refuseUnknownSubjects } from "./subjects.ts";

const subjects = z.array(namedSubject).nullable();

/** The title is null unless the asker may open the page. */
export const pageDetail = z.object({
  id,
  title: z.string().nullable(),
  space: z.object({ id, name: z.string().nullable() }),
  restrictedInWiki: subjects,
  restrictedInFoyer: subjects,
  revision: z.string(),
});
export type PageDetail = z.infer<typeof pageDetail>;

export const restrictionPatch = z.strictObject({
  restrictedInFoyer: restriction.nullable(),
  revision: z.string().max(100),
});

export interface PageRow {
  ref: ItemRef;
  space: string;
  parent: ItemRef | null;
  status: "current" | "draft" | "archived" | "deleted";
  in_wiki: string[] | null;
  in_foyer: string[] | null;
}

/** It leaves out the title, which comes from `visibleTitles` alone. */
const PAGE_COLUMNS = sql`
  items.ref, space, parent, case when deleted then 'deleted' else status end as status, restricted_to as in_wiki,
  (select subjects from page_restrictions where org = items.org and ref = items.ref) as in_foyer`;

/** Being an admin lets a person read nothing, so titles go through the same rule as every list. */
export async function visibleTitles(caller: Caller, refs: ItemRef[]): Promise<Map<ItemRef, string>> {
  const { viewer } = caller;
  const items = viewer ? await allVisible({ ...caller, viewer }, refs) : [];
  return new Map(items.map(({ ref, title }) => [ref, title]));
}

export async function findPages(db: Db, org: string, refs: ItemRef[]): Promise<PageRow[]> {
  const { rows } =
    await sql<PageRow>`select ${PAGE_COLUMNS} from items where org = ${org} and ref = ${anyOf(refs)} order by ref`.execute(
      db,
    );
  return rows;
}

export async function requireAdministeredPage(db: Db, caller: Caller, id: string): Promise<PageRow> {
  const [row] = await findPages(db, caller.org, [itemRef("page", id)]);
  if (!row || !administersSpace(caller, row.space)) throw notFound("page");
  return row;
}

export async function presentPages(db: Db, caller: Caller, rows: PageRow[]): Promise<PageDetail[]> {
  const titles = await visibleTitles(
    caller,
    rows.map(({ ref }) => ref),
  );
  const named = rows.flatMap(({ space, in_wiki, in_foyer }) => [
    `space:${space}`,
    ...(in_wiki ?? []),
    ...(in_foyer ?? []),
  ]);
  const nameOf = await readNames(db, caller.org, named);
  return rows.map(({ ref, space, in_wiki, in_foyer }) => ({
    id: idOf(ref),
    title: titles.get(ref) ?? null,
    space: { id: space, name: nameOf(`space:${space}`).name },
    restrictedInWiki: in_wiki?.map(nameOf) ?? null,
    restrictedInFoyer: in_foyer?.map(nameOf) ?? null,
    revision: revisionOf(in_foyer),
  }));
}

export async function readPage(db: Db, caller: Caller, id: string): Promise<PageDetail> {
  const [page] = await presentPages(db, caller, [await requireAdministeredPage(db, caller, id)]);
  return page as PageDetail;
}

export async function restrictPage(
  { catalog }: AdminServices,
  caller: Caller,
  id: string,
  { restrictedInFoyer: wanted, revision }: z.infer<typeof restrictionPatch>,
): Promise<void> {
  await catalog.change(
    acting(caller),
    {
      async items(writing) {
        const { ref, in_foyer: stored } = await requireAdministeredPage(writing.transaction, caller, id);
        refuseIfStale(revision, revisionOf(stored), "restriction");
        const added = (wanted ?? []).filter((subject) => !stored?.includes(subject));
        await refuseUnknownSubjects(writing.transaction, writing.org, "restrictedInFoyer", added);
        return putFoyerRestriction(writing, ref, wanted);
      },
    },
    IN_FOYER,
  );
}
