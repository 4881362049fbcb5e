import { type Generated, type RawBuilder, sql } from "kysely";
import { APPEARED_AT } from "../catalog/page-dates.ts";
import { shortHash } from "../home/cursor.ts";
import type { Item } from "../permissions/item-index.ts";
import type { ItemNode } from "../permissions/item-node.ts";
import type { Candidate } from "../permissions/visible.ts";
import { DAY } from "../platform/clock.ts";
import { anyOf, type Db, isAmong } from "../platform/database/database.ts";
import type { Named } from "../platform/fields.ts";
import { type ItemKind, type ItemRef, idOf } from "../platform/item-ref.ts";

declare module "../platform/database/tables.ts" {
  interface Tables {
    posts: { org: string; id: string; body: string };
    timeline_entries: {
      id: Generated<number>;
      org: string;
      item: ItemRef;
      answer: string;
      author: string;
      at: Date;
      pending: Generated<boolean>;
      broadcast: Generated<boolean>;
    };
  }
}

/** Nothing older is in a timeline, so imported history floods nobody. */
export const WINDOW = 30 * DAY;

/** A place in the order of a timeline: latest first, and the higher id first at the same time. */
export interface Position {
  at: number;
  id: number;
}

export const latestFirst = (a: Position, b: Position): number => b.at - a.at || b.id - a.id;

export interface EntryRow extends Position {
  item: ItemRef;
  answer: string;
  author: string;
}

/** What an entry shows. It is kept for as long as `item` is its node's. */
export interface Story {
  entry: Entry;
  item: Item;
  /** The access version that an answer's author was named at. */
  access: number;
  /** False for a deleted or moved answer, and for a page whose author or date has changed. */
  isTrue: boolean;
  author: Named;
  /** A post's text, or the start of an answer's. */
  body: string | undefined;
  json: Uint8Array | undefined;
}

/** One thing that someone wrote, as all timelines of a process share it. */
export class Entry implements Candidate, Position {
  readonly id: number;
  readonly at: number;
  readonly ref: ItemRef;
  readonly author: string;
  readonly kind: ItemKind | "answer";
  /** The id of the page, question, answer or post. */
  readonly subject: string;
  node: ItemNode | undefined = undefined;
  story: Story | undefined = undefined;
  #hash: string | undefined;

  constructor({ id, at, item, answer, author }: EntryRow) {
    this.id = id;
    this.at = at;
    this.ref = item;
    this.author = author;
    this.kind = answer ? "answer" : (item.slice(0, item.indexOf(":")) as ItemKind);
    this.subject = answer || idOf(item);
  }

  get hash(): string {
    this.#hash ??= shortHash(this.kind === "answer" ? `question:\n${this.subject}` : this.ref);
    return this.#hash;
  }
}

/** Gives the items, and their answers, the entries that they lack. Repeating it changes nothing. */
export async function recordEntries(db: Db, org: string, refs: ItemRef[], now: number): Promise<void> {
  // Ids are given in order of time, which is also one order of locking for all workers.
  await sql`
    insert into timeline_entries (org, item, answer, author, at)
    select ${org}, wanted.ref, answer, author, at from unnest(${[...new Set(refs)]}::text[]) as wanted (ref), lateral (
      select '' as answer, author, ${APPEARED_AT} as at from items
      where org = ${org} and ref = wanted.ref and not deleted and status <> 'draft'
      union all
      select id, author, created_at from qa_posts
      where starts_with(wanted.ref, 'question:') and org = ${org} and question = substr(wanted.ref, 10) and number > 0
    ) as written
    where author <> '' and at >= ${new Date(now - WINDOW)} and not exists (
      select from timeline_entries as known
      where (known.org, known.item, known.answer, known.author, known.at)
        = (${org}, wanted.ref, written.answer, written.author, written.at) offset 0)
    order by at, wanted.ref collate "C", answer
    on conflict do nothing`.execute(db);
}

const COLUMNS = sql`id, item, answer, author, at`;

async function selectEntries(db: Db, query: RawBuilder<unknown>): Promise<EntryRow[]> {
  const { rows } = await sql<EntryRow>`
    select id, item, answer, author, (extract(epoch from at) * 1000)::bigint as at from (${query}) as entry
    order by entry.at desc, id desc`.execute(db);
  return rows;
}

export function readEntries(db: Db, org: string, ids: number[]): Promise<EntryRow[]> {
  return selectEntries(
    db,
    sql`select entry.* from unnest(${ids}::bigint[]) as wanted, lateral (
          select org, ${COLUMNS} from timeline_entries where id = wanted limit 1
        ) as entry where org = ${org}`,
  );
}

export interface Stretch {
  org: string;
  now: number;
  /** The stretch begins after this. */
  after?: Position | undefined;
  length: number;
}

/** Only places, which an index has, so that no row is fetched for the entries that do not make the stretch. */
function latestOf({ org, now, after, length }: Stretch, test: RawBuilder<unknown>): RawBuilder<unknown> {
  return sql`
    select at, id from timeline_entries where org = ${org} and ${test} and at >= ${new Date(now - WINDOW)}
      ${after ? sql`and (at, id) < (${new Date(after.at)}, ${after.id})` : sql``}
    order by at desc, id desc limit ${length}`;
}

function entriesAt(db: Db, places: RawBuilder<unknown>): Promise<EntryRow[]> {
  return selectEntries(
    db,
    sql`select entry.* from (${places}) as place, lateral (
          select ${COLUMNS} from timeline_entries where id = place.id limit 1
        ) as entry`,
  );
}

/**
 * A stretch of the person's timeline from the source of truth: all that those they follow wrote, and their own posts.
 * `spaces` leaves out what is in others. It only spares work, and costs a lookup for every entry that is passed over.
 */
export function readTimeline(
  db: Db,
  person: string,
  stretch: Stretch,
  spaces?: string[],
): Promise<EntryRow[]> {
  const spaceOfItem = sql`(select space from items where org = ${stretch.org} and ref = item)`;
  const isInSpaces = spaces ? isAmong(spaceOfItem, spaces) : sql`true`;
  return entriesAt(
    db,
    sql`
      select entry.* from marks, lateral (${latestOf(stretch, sql`author = marks.target and ${isInSpaces}`)}) as entry
      where marks.org = ${stretch.org} and person = ${person} and kind = 'followedPerson' and present
      union all (${latestOf(stretch, sql`author = ${person} and starts_with(item, 'post:')`)})
      order by at desc, id desc limit ${stretch.length}`,
  );
}

export function readBroadcasts(db: Db, stretch: Stretch): Promise<EntryRow[]> {
  return entriesAt(db, latestOf(stretch, sql`broadcast`));
}

export function readPending(db: Db, org: string, refs: ItemRef[]): Promise<EntryRow[]> {
  return selectEntries(
    db,
    sql`select ${COLUMNS} from timeline_entries where org = ${org} and item = ${anyOf(refs)} and pending`,
  );
}

export async function forgetOldEntries(db: Db, now: number): Promise<void> {
  await db
    .deleteFrom("timeline_entries")
    .where("at", "<", new Date(now - WINDOW - DAY))
    .execute();
}
