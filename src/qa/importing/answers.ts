import { sql } from "kysely";
import { anyOf, jsonb } from "../../platform/database/database.ts";
import { invalid, Problem } from "../../platform/problem.ts";
import { MAX_ANSWERS } from "../fields.ts";
import { lockQuestions, markChanged, type QuestionRow } from "../question-rows.ts";
import { settleLedger } from "../recount.ts";
import { type Importing, newlyImported, readPlaces } from "./batch.ts";
import { requireSamePosts, writePosts } from "./posts.ts";
import type { Imported } from "./records.ts";

type Answer = Imported<"answers">;

async function lastNumbers(
  { transaction, org }: Importing,
  questions: string[],
): Promise<Map<string, number>> {
  const { rows } = await sql<{ id: string; last: number }>`
    select wanted as id, (select max(number) from qa_posts where org = ${org} and question = wanted) as last
    from unnest(${questions}::text[]) as wanted`.execute(transaction);
  return new Map(rows.map(({ id, last }) => [id, last]));
}

/** Nobody is notified. Returns the ids of the answers that it accepted. */
async function accept(importing: Importing, answers: Answer[], locked: QuestionRow[]): Promise<string[]> {
  const { transaction, org, now } = importing;
  const accepted = await newlyImported(importing, answers, ({ id }) => `accepted\n${id}`);
  const choices = new Map(accepted.map(({ question, id }) => [question, id]));
  await sql`
    update questions set accepted_answer = ${jsonb(Object.fromEntries(choices))} ->> id
    where org = ${org} and id = ${anyOf(choices.keys())}
      and not (select deleted from qa_posts where org = ${org} and id = ${jsonb(Object.fromEntries(choices))} ->> questions.id)
  `.execute(transaction);
  const replaced = locked.flatMap(({ id, accepted_answer }) => (choices.has(id) && accepted_answer) || []);
  await settleLedger(transaction, org, [...choices.values(), ...replaced], now);
  return [...choices.values()];
}

/** Their questions must have been imported. Returns how many changed. */
export async function importAnswers(importing: Importing, answers: Answer[]): Promise<number> {
  const { transaction, org } = importing;
  const stored = await readPlaces(
    importing,
    answers.flatMap(({ id, question }) => [id, question]),
  );
  requireSamePosts(answers, stored);
  const questionOf = new Map(
    answers.map(({ id, question }, index) => {
      const place = stored.get(question);
      if (place?.number !== 0)
        throw invalid({ field: `answers[${index}].question`, message: "no such question" });
      return [id, stored.get(id)?.question ?? place.merged_into ?? question];
    }),
  );
  const questions = [...new Set(questionOf.values())];
  const locked = await lockQuestions(transaction, org, questions);
  const last = await lastNumbers(importing, questions);

  function nextNumber(question: string): number {
    const number = (last.get(question) ?? 0) + 1;
    if (number > MAX_ANSWERS)
      throw new Problem(409, `The question ${question} takes at most ${MAX_ANSWERS} answers.`);
    last.set(question, number);
    return number;
  }

  const placed = answers.map((answer) => {
    const question = questionOf.get(answer.id) as string;
    return { ...answer, question, number: stored.get(answer.id)?.number ?? nextNumber(question) };
  });
  // An answer that a merge has moved is not the choice of its new question's asker.
  const chosen = answers.filter(({ id, question, accepted }) => accepted && questionOf.get(id) === question);
  const changed = new Set([
    ...(await writePosts(importing, placed)),
    ...(await accept(importing, chosen, locked)),
  ]);
  await markChanged(transaction, org, [...new Set([...changed].map((id) => questionOf.get(id) as string))]);
  return changed.size;
}
