import { sql } from "kysely";
import { z } from "zod";
import type { AsPerson } from "../permissions/permissions.ts";
import { author, id } from "../platform/fields.ts";
import { cutPage, type Page, type Paging, readCursor } from "../platform/keyset.ts";
import { loadNames } from "./names.ts";
import { kindOf, POST_KINDS } from "./posts.ts";
import type { Qa } from "./qa.ts";
import type { NotificationKind } from "./tables.ts";
import { EXCERPT_LENGTH, isLiveIn, linkTo, questionLink, showVisible } from "./visible-rows.ts";

export const notificationId = z.string().regex(/^\d{1,15}$/, "must be the id of a notification");

export const notificationSchema = z.object({
  id: notificationId,
  kind: z.enum(["answer", "comment", "accepted"]),
  question: questionLink,
  post: z.object({ id, kind: z.enum(POST_KINDS) }),
  actor: author,
  /** Of the comment, or else of the answer. */
  excerpt: z.string(),
  read: z.boolean(),
  createdAt: z.iso.datetime(),
});
export type Notification = z.infer<typeof notificationSchema>;

/** Counting stops here, so that a neglected inbox costs no more than a tidy one. */
export const MAX_UNREAD = 100;

interface Row {
  position: number;
  kind: NotificationKind;
  question: string;
  post: string;
  actor: string | null;
  excerpt: string;
  read: boolean;
  created_at: Date;
}

function visibleNotifications({ org, viewer }: AsPerson) {
  return sql`
    notifications, lateral (
      select question, body from qa_posts where org = ${org} and id = notifications.post and not deleted limit 1
    ) as about
    where org = ${org} and person = ${viewer.person.id} and ${isLiveIn(org, "question", viewer.spacesAs("reader"))}`;
}

export async function countUnread({ db }: Qa, caller: AsPerson): Promise<number> {
  const { rows } = await sql`
    select 1 from ${visibleNotifications(caller)} and not read limit ${MAX_UNREAD}`.execute(db);
  return rows.length;
}

/** Newest first. */
export async function listInbox(
  { db }: Qa,
  caller: AsPerson,
  { limit, cursor }: Paging,
): Promise<Page<Notification>> {
  const { rows } = await sql<Row>`
    select position, kind, question, post, actor, read, created_at, left(coalesce(
      (select body from comments where org = ${caller.org} and id = notifications.comment), body
    ), ${EXCERPT_LENGTH}) as excerpt
    from ${visibleNotifications(caller)} and position < ${readCursor(cursor)?.[0] ?? Number.MAX_SAFE_INTEGER}
    order by position desc limit ${limit + 1}`.execute(db);
  const actors = rows.map(({ actor }) => actor);
  const nameOf = await loadNames(db, caller, actors);
  const page = cutPage(rows, limit, ({ position }) => [position, ""]);
  return showVisible(
    caller,
    page,
    ({ position, kind, post, actor, excerpt, read, created_at }, question) => ({
      id: String(position),
      kind,
      question: linkTo(question),
      post: { id: post, kind: kindOf(post, question.id) },
      actor: nameOf(actor),
      excerpt,
      read,
      createdAt: created_at.toISOString(),
    }),
  );
}

/** With `upTo`, what arrived after that notification stays unread. */
export async function markInboxRead({ db }: Qa, { org, viewer }: AsPerson, upTo?: string): Promise<void> {
  await db
    .updateTable("notifications")
    .set({ read: true })
    .where("org", "=", org)
    .where("person", "=", viewer.person.id)
    .where(sql<boolean>`not read`)
    .where("position", "<=", upTo ? Number(upTo) : Number.MAX_SAFE_INTEGER)
    .execute();
}
