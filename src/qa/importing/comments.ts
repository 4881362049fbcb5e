import { sql } from "kysely";
import { ANONYMOUS } from "../../catalog/tombstones.ts";
import { jsonb } from "../../platform/database/database.ts";
import { itemRef } from "../../platform/item-ref.ts";
import { invalid } from "../../platform/problem.ts";
import { lockQuestions, markChanged } from "../question-rows.ts";
import { authorsOf, type Importing, newlyImported, readPlaces } from "./batch.ts";
import type { Imported } from "./records.ts";

/** Their posts must have been imported. They reach no inbox and count as no activity. Returns how many are new. */
export async function importComments(
  importing: Importing,
  comments: Imported<"comments">[],
): Promise<number> {
  const { transaction, org } = importing;
  const stored = await readPlaces(
    importing,
    comments.map(({ post }) => post),
  );
  const authorOf = await authorsOf(importing, comments);
  const placed = comments.map((comment, index) => {
    const place = stored.get(comment.post);
    if (!place) throw invalid({ field: `comments[${index}].post`, message: "no such post" });
    const question = place.merged_into ?? place.question;
    return {
      question,
      item: itemRef("question", question),
      post: place.number === 0 ? question : place.id,
      id: comment.id,
      author: authorOf(comment) ?? ANONYMOUS,
      body: comment.body,
      created_at: new Date(comment.createdAt),
    };
  });
  const added = await newlyImported(importing, placed, ({ id }) => `comment\n${id}`);
  const questions = [...new Set(added.map(({ question }) => question))];
  await lockQuestions(transaction, org, questions);
  await sql`
    insert into comments (org, item, post, id, author, body, created_at)
    select ${org}, item, post, id, author, body, created_at from jsonb_populate_recordset(null::comments, ${jsonb(added)})
    order by created_at on conflict do nothing`.execute(transaction);
  await markChanged(transaction, org, questions);
  return added.length;
}
