import type { KyInstance } from "ky";
import { HOUR, MINUTE } from "../platform/clock.ts";
import type { ImportedAsSent } from "../qa/importing/records.ts";
import { COLLEAGUES, type DemoPerson } from "./company.ts";
import { COMPANY_QUESTIONS } from "./company-questions.ts";
import { ENGINEERING_QUESTIONS } from "./engineering-questions.ts";
import type { DemoPost, DemoQuestion } from "./question-types.ts";
import { SPACES } from "./spaces.ts";
import { chance } from "./wiki.ts";

const BY_SPACE = { engineering: ENGINEERING_QUESTIONS, ...COMPANY_QUESTIONS };
const REPLY_TIME = 50 * MINUTE;

const iso = (time: number): string => new Date(time).toISOString();

function historyOf(space: string, written: DemoQuestion[], foundedAt: number) {
  const team = COLLEAGUES.filter(({ team }) => team === SPACES.find(({ id }) => id === space)?.team);
  const someone = (about: string): string => (team[Math.floor(chance(about) * team.length)] as DemoPerson).id;
  const idOf = (title: string): string =>
    `${space}-${written.findIndex((other) => other.title === title) + 1}`;
  const questions: ImportedAsSent<"questions">[] = [];
  const answers: ImportedAsSent<"answers">[] = [];
  const comments: ImportedAsSent<"comments">[] = [];

  function postOf(
    id: string,
    { body, votes, against = 0, by = someone(body), ...post }: DemoPost,
    time: number,
  ) {
    for (const [index, body] of (post.comments ?? []).entries()) {
      comments.push({
        id: `${id}-comment-${index + 1}`,
        post: id,
        author: someone(body),
        body,
        createdAt: iso(time + (index + 1) * REPLY_TIME),
      });
    }
    return { id, author: by, body, up: votes, down: against, createdAt: iso(time) };
  }

  for (const question of written) {
    const { title, topics, hoursAgo, repeats } = question;
    const [id, time] = [idOf(title), foundedAt - hoursAgo * HOUR];
    questions.push({
      ...postOf(id, question, time),
      title,
      topics: topics.split(" "),
      duplicateOf: repeats && idOf(repeats),
    });
    for (const [index, answer] of (question.answers ?? []).entries()) {
      const post = postOf(`${id}-answer-${index + 1}`, answer, time + (index + 1) * REPLY_TIME);
      answers.push({ ...post, question: id, accepted: answer.accepted });
    }
  }
  return { questions, answers, comments };
}

/** An import tells nobody, so these are posted live, to fill the inboxes and the queue of flags. */
const LATEST = [
  [
    "priya.raman",
    "questions/engineering-1/comments",
    { body: "The new ride screen has no page numbers, so design is happy with any fix." },
  ],
  [
    "tom.lindqvist",
    "questions/handbook-2/answers",
    { body: "The bike store gets two cargo bays next month, each with a socket." },
  ],
  [
    "maya.okafor",
    "questions/support-1/comments",
    { body: "The next app release says “too cold to charge” in words." },
  ],
  [
    "hana.sato",
    "questions/handbook-3/comments",
    { body: "Welcome, Sam! Claims made by the 20th are paid in the same month." },
  ],
  [
    "diego.ferrer",
    "questions/workshop-1/comments",
    { body: "Tell us if you need a tension gauge, and we will post one." },
  ],
  [
    "diego.ferrer",
    "answers/engineering-1-answer-3/flags",
    { reason: "We tried this last spring, and customers thought their rides were lost." },
  ],
] as const;

/** The company's questions and answers, sent through the API. */
export async function seedQuestions(api: KyInstance, foundedAt: number): Promise<void> {
  for (const [space, written] of Object.entries(BY_SPACE)) {
    await api
      .post("import/qa", { searchParams: { space }, json: historyOf(space, written, foundedAt) })
      .json();
  }
  for (const [person, path, json] of LATEST) {
    await api.post(path, { json, headers: { "foyer-user": person, "idempotency-key": path } }).text();
  }
}
