import { type RawBuilder, sql } from "kysely";
import { z } from "zod";
import type { Caller } from "../identity/guards.ts";
import { anyOf, type Db } from "../platform/database/database.ts";
import { id } from "../platform/fields.ts";
import { type ItemRef, idOf, itemRef } from "../platform/item-ref.ts";
import { cutPage, type Page, readCursorAs } from "../platform/keyset.ts";
import { administeredSpaces, administersSpace } from "./authority.ts";
import { containing, searchQuery } from "./listing.ts";
import { findPages, type PageDetail, presentPages, visibleTitles } from "./pages.ts";

export const pageQuery = searchQuery.extend({ space: id.optional() });
type PageQuery = z.infer<typeof pageQuery>;

const CANDIDATES_PER_READ = 250;

/** The first pages after a ref that meet the condition and that the caller may open. */
async function firstVisible(
  db: Db,
  caller: Caller,
  condition: RawBuilder<unknown>,
  after: string,
  count: number,
): Promise<ItemRef[]> {
  const found: ItemRef[] = [];
  for (let start: string | undefined = after; start && found.length < count; ) {
    const { rows }: { rows: { ref: ItemRef }[] } = await sql<{ ref: ItemRef }>`
      select ref from items where org = ${caller.org} and kind = 'page' and status = 'current' and not deleted
        and ref > ${start} and ${condition}
      order by ref limit ${CANDIDATES_PER_READ}`.execute(db);
    const refs = rows.map(({ ref }) => ref);
    found.push(...(await visibleTitles(caller, refs)).keys());
    start = refs[CANDIDATES_PER_READ - 1];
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
      select not deleted and ${spaces ? sql`space = ${anyOf(spaces)}` : true}
      from items where org = ${org} and ref = page_restrictions.ref
    ) order by ref limit ${count}`.execute(db);
  return rows.map(({ ref }) => ref);
}

/**
 * Restricted pages, or with `q` any page by title or exact id. Of the pages that the caller may not open it lists,
 * untitled, only the one with that id and those restricted in Foyer: whoever restricts a page must be able to undo it.
 */
export async function listPages(
  db: Db,
  caller: Caller,
  { q, space, limit, cursor }: PageQuery,
): Promise<Page<PageDetail>> {
  const { org, viewer } = caller;
  const after = itemRef("page", readCursorAs(cursor, z.tuple([id]))?.[0] ?? "");
  const isListed = (candidate: string) =>
    (space ?? candidate) === candidate && administersSpace(caller, candidate);

  const readable = viewer?.readableSpaces().filter(isListed) ?? [];
  const wanted = q
    ? containing(q, ["title"])
    : sql`restricted_to is not null and restricted_to && ${viewer?.subjects}::text[]`;
  const visible =
    readable.length > 0
      ? await firstVisible(db, caller, sql`space = ${anyOf(readable)} and ${wanted}`, after, limit + 1)
      : [];

  const byId = q
    ? [itemRef("page", q)].filter((ref) => !cursor || Buffer.from(ref).compare(Buffer.from(after)) > 0)
    : undefined;
  const spaces = space ? [space].filter(isListed) : administeredSpaces(caller);
  const untitled = byId ?? (await firstRestrictedInFoyer(db, org, spaces, after, limit + 1));

  const rows = (await findPages(db, org, [...visible, ...untitled])).filter((row) => isListed(row.space));
  const { items, next } = cutPage(rows, limit, ({ ref }) => [idOf(ref)]);
  return { items: await presentPages(db, caller, items), next };
}
