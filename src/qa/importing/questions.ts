import { isDeepStrictEqual } from "node:util";
import { sql } from "kysely";
import { type Edit, writtenItem } from "../../catalog/rows.ts";
import { ANONYMOUS } from "../../catalog/tombstones.ts";
import { anyOf, jsonb, upsertRows } from "../../platform/database/database.ts";
import { itemRef } from "../../platform/item-ref.ts";
import { editQuestionItems, lockQuestions, markChanged, questionPath } from "../question-rows.ts";
import { readRenaming } from "../topic-aliases.ts";
import { authorsOf, type Importing, newlyImported, readPlaces } from "./batch.ts";
import { editedHere, requireSamePosts, writePosts } from "./posts.ts";
import type { Imported } from "./records.ts";

type Question = Imported<"questions">;

/** Returns the ids of those that changed. They keep their own dates, so nothing old counts as news. */
async function writeItems(importing: Importing, questions: Question[]): Promise<string[]> {
  const { transaction, org, organisationId, space } = importing;
  const authorOf = await authorsOf(importing, questions);
  const edited = await editedHere(importing, questions);
  const rename = await readRenaming(
    transaction,
    org,
    questions.flatMap(({ topics }) => topics),
  );
  const changed: string[] = [];

  const editOf = (question: Question): Edit<"items"> => ({
    key: itemRef("question", question.id),
    apply(stored) {
      const { id, title, topics, createdAt, editedAt = createdAt } = question;
      if (edited.has(id)) return undefined;
      const heading = { title, topics: rename(topics), updated_at: new Date(editedAt) };
      if (stored && isDeepStrictEqual(stored, { ...stored, ...heading })) return undefined;
      changed.push(id);
      if (stored) return { ...stored, ...heading };
      const place = { ref: itemRef("question", id), url: questionPath(organisationId, id), space };
      const author = authorOf(question) ?? ANONYMOUS;
      return { ...writtenItem({ ...place, ...heading, author }, new Date(createdAt)), ...heading };
    },
  });
  await editQuestionItems(importing, questions.map(editOf));
  return changed;
}

async function close(importing: Importing, questions: Question[]): Promise<string[]> {
  const { transaction, org } = importing;
  const closed = await newlyImported(
    importing,
    questions.filter(({ closedAt, duplicateOf }) => closedAt || duplicateOf),
    ({ id, duplicateOf = "" }) => `closed\n${id}\n${duplicateOf}`,
  );
  const ids = closed.map(({ id }) => id);
  const rows = closed.map(({ id, createdAt, closedAt = createdAt, duplicateOf }) => ({
    id,
    closed_at: new Date(closedAt),
    close_reason: duplicateOf ? "duplicate" : "other",
    duplicate_of: duplicateOf,
  }));
  await sql`
    update questions set closed_at = sent.closed_at, close_reason = sent.close_reason, duplicate_of = sent.duplicate_of
    from jsonb_populate_recordset(null::questions, ${jsonb(rows)}) as sent
    where questions.org = ${org} and questions.id = ${anyOf(ids)} and questions.id = sent.id`.execute(
    transaction,
  );
  await transaction
    .deleteFrom("close_votes")
    .where("org", "=", org)
    .where("question", "=", anyOf(ids))
    .execute();
  return ids;
}

/** Returns how many changed. */
export async function importQuestions(importing: Importing, questions: Question[]): Promise<number> {
  const { transaction, org } = importing;
  const stored = await readPlaces(
    importing,
    questions.map(({ id }) => id),
  );
  requireSamePosts(questions, stored);
  await lockQuestions(transaction, org, [...stored.keys()]);
  const added = questions
    .filter(({ id }) => !stored.has(id))
    .map(({ id, createdAt, activeAt = createdAt }) => ({ org, id, active_at: new Date(activeAt) }));
  await upsertRows(transaction, "questions", ["org", "id"], added);

  const changed = new Set([
    ...(await writePosts(
      importing,
      questions.map((post) => ({ ...post, question: post.id, number: 0 })),
    )),
    ...(await writeItems(importing, questions)),
    ...(await close(importing, questions)),
  ]);
  await markChanged(transaction, org, [...changed]);
  return changed.size;
}
