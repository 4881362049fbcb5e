import { sql } from "kysely";
import { z } from "zod";
import { acting } from "../../audit/actor.ts";
import { audit } from "../../audit/audit.ts";
import type { AsPerson } from "../../permissions/permissions.ts";
import { requireRole, requireVisible } from "../../permissions/visible.ts";
import { inSpaces } from "../../platform/database/database.ts";
import { named } from "../../platform/fields.ts";
import { cutPage, type Page, type Paging, readCursor } from "../../platform/keyset.ts";
import { notFound } from "../../platform/problem.ts";
import { pointsNeeded, requirePrivilege } from "../../qa/privileges.ts";
import type { Qa } from "../../qa/qa.ts";
import { isLiveIn, linkTo, openQuestions, questionLink } from "../../qa/visible-rows.ts";
import type { Search } from "../search.ts";
import { type Decision, type SuggestedThresholds, suggestThresholds } from "./thresholds.ts";

export const queuedPair = z.object({
  question: questionLink,
  original: questionLink,
  space: named,
  similarity: z.number(),
});
export type QueuedPair = z.infer<typeof queuedPair>;

/** Where the person may merge: as a space's admin, or as a writer with the close privilege. */
export async function moderatedSpaces(qa: Qa, caller: AsPerson): Promise<string[]> {
  const { org, viewer } = caller;
  const points = await qa.reputationOf(org, viewer.person.id);
  return viewer.spacesAs("writer").filter((space) => points >= pointsNeeded(caller, "close", space));
}

/** Whether the two lead to one question, or the later is closed as a duplicate of the earlier. */
const isMerged = (org: string) => sql<boolean>`(
  select coalesce(later.merged_into, later.id) = coalesce(earlier.merged_into, earlier.id)
    or later.duplicate_of is not distinct from earlier.id
  from questions as later, questions as earlier
  where later.org = ${org} and later.id = pair.question and earlier.org = ${org} and earlier.id = pair.original
)`;

/** The undecided pairs, most similar first. */
export async function listQueue(
  search: Search,
  caller: AsPerson,
  { limit, cursor }: Paging,
): Promise<Page<QueuedPair>> {
  const { org } = caller;
  const spaces = await moderatedSpaces(search.qa, caller);
  const [distance, after] = readCursor(cursor) ?? [0, ""];
  const { rows } = await sql<{ question: string; original: string; similarity: number; distance: number }>`
    select question, original, similarity, distance
    from duplicate_pairs as pair, cast(round((1 - similarity) * 1e4) as integer) as distance
    where org = ${org} and ${inSpaces(spaces)} and not dismissed
      and (distance, question) > (${distance}::bigint, ${after})
      and ${isLiveIn(org, "pair.question", spaces)} and ${isLiveIn(org, "pair.original", spaces)} and not ${isMerged(org)}
    order by distance, question limit ${limit + 1}`.execute(search.db);
  const { items, next } = cutPage(rows, limit, (row) => [row.distance, row.question]);
  const opened = await openQuestions(
    caller,
    items.flatMap((row) => [row, { question: row.original }]),
  );
  const pairs = items.flatMap((row) => {
    const [question, original] = [opened.get(row.question), opened.get(row.original)];
    if (!question || !original) return [];
    return {
      question: linkTo(question),
      original: linkTo(original),
      space: question.space,
      similarity: row.similarity,
    };
  });
  return { items: pairs, next };
}

/** Records that the two are different questions. Merging them is the other way out of the queue. */
export async function dismissPair(
  { db, qa }: Search,
  caller: AsPerson,
  id: string,
  original: string,
): Promise<void> {
  const { space } = await requireVisible(caller, "question", id);
  await requireVisible(caller, "question", original);
  requireRole(caller, "writer", space.id);
  await requirePrivilege(qa, caller, "close", space.id);
  await db.transaction().execute(async (transaction) => {
    await transaction
      .updateTable("duplicate_pairs")
      .set({ dismissed: true })
      .where("org", "=", caller.org)
      .where("question", "=", id)
      .where("original", "=", original)
      .returning("question")
      .executeTakeFirstOrThrow(() => notFound("pair"));
    await audit(transaction, acting(caller), [
      { action: "question.kept-apart", target: id, after: { from: original } },
    ]);
  });
}

/** From the decisions in the spaces that the person may read: a count of others would tell of hidden questions. */
export async function readSuggestedThresholds(
  { db }: Search,
  { org, viewer }: AsPerson,
): Promise<SuggestedThresholds> {
  const { rows } = await sql<Decision>`
    select similarity, merged from (
      select similarity, dismissed, ${isMerged(org)} as merged from duplicate_pairs as pair
      where org = ${org} and ${inSpaces(viewer.spacesAs("reader"))}
    ) as pairs where dismissed or merged`.execute(db);
  return suggestThresholds(rows);
}
