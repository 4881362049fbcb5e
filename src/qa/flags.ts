import { sql } from "kysely";
import { z } from "zod";
import { acting } from "../audit/actor.ts";
import { audit } from "../audit/audit.ts";
import type { AsPerson } from "../permissions/permissions.ts";
import { requireRole } from "../permissions/visible.ts";
import { author, id, text } from "../platform/fields.ts";
import { cutPage, type Page, type Paging, readCursor } from "../platform/keyset.ts";
import { holdPerson } from "../privacy/hold-person.ts";
import { loadNames } from "./names.ts";
import { kindOf, POST_KINDS, type PostName, requirePost } from "./posts.ts";
import type { Qa } from "./qa.ts";
import { EXCERPT_LENGTH, isLiveIn, linkTo, questionLink, showVisible } from "./visible-rows.ts";

export const flagReason = text(500);

const REASONS_SHOWN = 10;

export const flaggedPost = z.object({
  id,
  kind: z.enum(POST_KINDS),
  question: questionLink,
  author,
  excerpt: z.string(),
  flags: z.number(),
  /** The first few. Who raised a flag is not shown. */
  reasons: z.array(z.string()),
  flaggedAt: z.iso.datetime(),
});
export type FlaggedPost = z.infer<typeof flaggedPost>;

/** Any reader may. A second flag by the same person replaces their reason. Returns the question's id. */
export async function flag(qa: Qa, caller: AsPerson, name: PostName, reason: string): Promise<string> {
  const { id: post, question } = await requirePost(qa, caller, name);
  await qa.db.transaction().execute(async (transaction) => {
    await holdPerson(transaction, caller.org, caller.viewer.person.id);
    await transaction
      .insertInto("flags")
      .values({
        org: caller.org,
        post,
        person: caller.viewer.person.id,
        reason,
        created_at: new Date(qa.clock()),
      })
      .onConflict((conflict) => conflict.columns(["org", "post", "person"]).doUpdateSet({ reason }))
      .execute();
  });
  return question.id;
}

interface Row {
  id: string;
  question: string;
  author: string | null;
  excerpt: string;
  flags: number;
  reasons: string[];
  first_at: Date;
}

/** The flagged posts in the spaces that the person administers, longest waiting first. */
export async function listFlags(
  { db }: Qa,
  caller: AsPerson,
  { limit, cursor }: Paging,
): Promise<Page<FlaggedPost>> {
  const { org } = caller;
  const [time, after] = readCursor(cursor) ?? [0, ""];
  const { rows } = await sql<Row>`
    select id, question, author, left(body, ${EXCERPT_LENGTH}) as excerpt, flags, reasons, first_at from (
      select post, count(*)::integer as flags, min(created_at) as first_at,
        (array_agg(reason order by created_at))[1:${sql.lit(REASONS_SHOWN)}] as reasons
      from flags where org = ${org} group by post order by first_at, post
    ) as flagged, lateral (
      select id, question, author, body from qa_posts where org = ${org} and id = post and not deleted limit 1
    ) as written
    where ${isLiveIn(org, "question", caller.viewer.spacesAs("admin"))}
      and (first_at, post) > (${new Date(time)}, ${after})
    order by first_at, post limit ${limit + 1}`.execute(db);
  const authors = rows.map(({ author }) => author);
  const nameOf = await loadNames(db, caller, authors);
  const page = cutPage(rows, limit, (row) => [row.first_at.getTime(), row.id]);
  return showVisible(caller, page, ({ id, author, excerpt, flags, reasons, first_at }, question) => ({
    id,
    kind: kindOf(id, question.id),
    question: linkTo(question),
    author: nameOf(author),
    excerpt,
    flags,
    reasons,
    flaggedAt: first_at.toISOString(),
  }));
}

/** Keeps the post. Deleting it settles its flags too. */
export async function dismissFlags(qa: Qa, caller: AsPerson, name: PostName): Promise<void> {
  const { id, kind, question } = await requirePost(qa, caller, name);
  requireRole(caller, "admin", question.space.id);
  await qa.db.transaction().execute(async (transaction) => {
    const { numDeletedRows } = await transaction
      .deleteFrom("flags")
      .where("org", "=", caller.org)
      .where("post", "=", id)
      .executeTakeFirstOrThrow();
    if (numDeletedRows > 0)
      await audit(transaction, acting(caller), [{ action: `${kind}.kept`, target: id }]);
  });
}
