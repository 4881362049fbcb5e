import { type RawBuilder, sql } from "kysely";
import { z } from "zod";
import type { Item } from "../permissions/item-index.ts";
import type { AsPerson } from "../permissions/permissions.ts";
import { allVisible } from "../permissions/visible.ts";
import { isAmong } from "../platform/database/database.ts";
import { id } from "../platform/fields.ts";
import { itemRef } from "../platform/item-ref.ts";
import { type Page, readCursor } from "../platform/keyset.ts";

export const questionLink = z.object({ id, title: z.string(), url: z.string() });

export function linkTo({ id, title, url }: Item): z.infer<typeof questionLink> {
  return { id, title, url };
}

/** Narrows a query to live questions in the spaces, so that a person who sees little still gets a full page. */
export function isLiveIn(org: string, questionColumn: string, spaces: string[]): RawBuilder<boolean> {
  const space = sql`(
    select space from items where org = ${org} and ref = 'question:' || ${sql.ref(questionColumn)}
      and kind = 'question' and status = 'current' and not deleted
  )`;
  return isAmong(space, spaces);
}

/** The rows after the cursor, in a list that is sorted newest first. */
export function isOlderThan(cursor: string | undefined, time: string, id: string): RawBuilder<boolean> {
  const place = readCursor(cursor);
  return place ? sql`(${sql.ref(time)}, ${sql.ref(id)}) < (${new Date(place[0])}, ${place[1]})` : sql`true`;
}

/** The rows' questions that the person may open, by id. */
export async function openQuestions(
  caller: AsPerson,
  rows: { question: string }[],
): Promise<Map<string, Item>> {
  const refs = rows.map(({ question }) => itemRef("question", question));
  return new Map((await allVisible(caller, refs)).map((item) => [item.id, item]));
}

/** The one permission rule has the last word on a page of rows. */
export async function showVisible<Row extends { question: string }, Shown>(
  caller: AsPerson,
  { items, next }: Page<Row>,
  show: (row: Row, question: Item) => Shown,
): Promise<Page<Shown>> {
  const opened = await openQuestions(caller, items);
  return {
    items: items.flatMap((row) => {
      const question = opened.get(row.question);
      return question ? [show(row, question)] : [];
    }),
    next,
  };
}

/** Enough of a body to recognise it in a list. */
export const EXCERPT_LENGTH = 300;
