import { sql } from "kysely";
import { z } from "zod";
import type { Caller } from "../identity/guards.ts";
import { type Db, inSpaces } from "../platform/database/database.ts";
import { id } from "../platform/fields.ts";
import { type ItemRef, idOf, itemRef } from "../platform/item-ref.ts";
import { cutPage, type Page, readCursorAs } from "../platform/keyset.ts";
import { suggest } from "../search/finding.ts";
import { type AdminServices, administeredSpaces, administersSpace } from "./authority.ts";
import { searchQuery } from "./listing.ts";
import { findPages, type PageDetail, type PageRow, presentPages, visibleTitles } from "./pages.ts";

export const pageQuery = searchQuery.extend({ space: id.optional() });
type PageQuery = z.infer<typeof pageQuery>;

const MOST_PER_READ = 400;

/** Only those that the caller may open. The query merely spares work. */
async function firstRestrictedInWiki(
  db: Db,
  caller: Caller,
  spaces: string[],
  after: string,
  count: number,
): Promise<ItemRef[]> {
  const found: ItemRef[] = [];
  let start: string | undefined = after;
  for (
    let length = count;
    start && spaces.length > 0 && found.length < count;
    length = Math.min(2 * length, MOST_PER_READ)
  ) {
    const { rows }: { rows: { ref: ItemRef }[] } = await sql<{ ref: ItemRef }>`
      select ref from items where org = ${caller.org} and kind = 'page' and status = 'current' and not deleted
        and ref > ${start} and ${inSpaces(spaces)}
        and restricted_to is not null and restricted_to && ${caller.viewer?.subjects ?? []}::text[]
      order by ref limit ${length}`.execute(db);
    const refs = rows.map(({ ref }) => ref);
    found.push(...(await visibleTitles(caller, refs)).keys());
    start = refs[length - 1];
  }
  return found.slice(0, count);
}

async function firstRestrictedInFoyer(
  db: Db,
  org: string,
  spaces: string[] | undefined,
  after: string,
  count: number,
): Promise<ItemRef[]> {
  const { rows } = await sql<{ ref: ItemRef }>`
    select ref from page_restrictions where org = ${org} and ref > ${after} and (
      select not deleted and ${spaces ? inSpaces(spaces) : true}
      from items where org = ${org} and ref = page_restrictions.ref
    ) order by ref limit ${count}`.execute(db);
  return rows.map(({ ref }) => ref);
}

const listedIn = (caller: Caller, wanted: string | undefined) => (space: string) =>
  (wanted ?? space) === space && administersSpace(caller, space);

/** Pages restricted in Foyer are listed, untitled, even if hidden: whoever restricts a page must be able to undo it. */
async function listRestricted(
  db: Db,
  caller: Caller,
  { space, limit, cursor }: PageQuery,
): Promise<Page<PageRow>> {
  const after = itemRef("page", readCursorAs(cursor, z.tuple([id]))?.[0] ?? "");
  const isListed = listedIn(caller, space);
  const readable = caller.viewer?.spacesAs("reader").filter(isListed) ?? [];
  const administered = space ? [space].filter(isListed) : administeredSpaces(caller);
  const refs = [
    ...(await firstRestrictedInWiki(db, caller, readable, after, limit + 1)),
    ...(await firstRestrictedInFoyer(db, caller.org, administered, after, limit + 1)),
  ];
  return cutPage(await findPages(db, caller.org, refs), limit, ({ ref }) => [idOf(ref)]);
}

/** The page with exactly that id, or else the best matches among the titles that the caller may see. */
async function searchPages(
  { db, search }: AdminServices,
  caller: Caller,
  query: PageQuery & { q: string },
): Promise<Page<PageRow>> {
  const { org, viewer } = caller;
  const within = listedIn(caller, query.space);
  const rowsOf = async (ids: string[]) => {
    const rows = await findPages(
      db,
      org,
      ids.map((id) => itemRef("page", id)),
    );
    return ids.flatMap((id) => rows.filter(({ ref, space }) => idOf(ref) === id && within(space)));
  };
  const exact = await rowsOf([query.q]);
  if (exact.length > 0 || !viewer) return { items: exact, next: null };
  const { items, next } = await suggest(search, { ...caller, viewer }, { ...query, kind: "page", within });
  return { items: await rowsOf(items.map(({ heading }) => heading.item.id)), next };
}

export async function listPages(
  services: AdminServices,
  caller: Caller,
  query: PageQuery,
): Promise<Page<PageDetail>> {
  const { q } = query;
  const { items, next } = await (q
    ? searchPages(services, caller, { ...query, q })
    : listRestricted(services.db, caller, query));
  return { items: await presentPages(services.db, caller, items), next };
}
