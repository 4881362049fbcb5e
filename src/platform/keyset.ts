import { z } from "zod";
import { storableText } from "./fields.ts";
import { invalid, type Problem } from "./problem.ts";

export interface Paging {
  limit: number;
  cursor?: string | undefined;
}

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

/** A row's place in a list that is sorted by a time or a position, and then by an id. */
export type Place = [number, string];

const placeSchema = z.tuple([z.int().min(0).max(Date.UTC(9999, 0)), storableText(400)]);

export const strangeCursor = (): Problem =>
  invalid({ field: "cursor", message: "must be the `next` of an earlier answer" });

export function readCursor(cursor: string | undefined): Place | undefined {
  return readCursorAs(cursor, placeSchema);
}

/** For a list that is sorted in another way. */
export function readCursorAs<Key>(cursor: string | undefined, key: z.ZodType<Key>): Key | undefined {
  if (!cursor) return undefined;
  try {
    return key.parse(JSON.parse(Buffer.from(cursor, "base64url").toString()));
  } catch {
    throw strangeCursor();
  }
}

/** Takes up to one row more than the limit, which tells whether there is a next page. */
export function cutPage<Row>(rows: Row[], limit: number, placeOf: (row: Row) => Place | string[]): Page<Row> {
  const last = rows.length > limit && rows[limit - 1];
  return {
    items: rows.slice(0, limit),
    next: last ? Buffer.from(JSON.stringify(placeOf(last))).toString("base64url") : null,
  };
}
