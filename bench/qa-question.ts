import { once } from "node:events";
import { Agent, request } from "node:http";
import type { Org } from "../test/support/client.ts";
import { range, space, user } from "../test/support/records.ts";
import { inParallel, whileRepeating } from "./support/background.ts";

const PEOPLE = 2000;
const ANSWERS = 900;
const EARLIER_VOTES = 10_000;
const VOTES_PER_SECOND = 200;

export interface HotQuestion {
  id: string;
  answers: string[];
  people: string[];
  /** A token for each of the people. */
  tokens: string[];
}

/** From 200 to 1,200 characters. */
function bodyOf(index: number): string {
  return `Answer ${index}. ${"Restart the `agent`, then read its log for the cause. ".repeat(4 + ((index * 7) % 19))}`;
}

/** As on real sites, the first few answers draw most of the votes: half go to the first 56. */
function voteOf({ answers, people }: HotQuestion, turn: number) {
  const spread = (turn * 0.618_033_988_75) % 1;
  return {
    answer: answers[Math.floor(spread ** 4 * answers.length)] as string,
    voter: (turn * 7 + Math.floor(turn / people.length)) % people.length,
    dir: turn % 9 === 0 ? -1 : 1,
  };
}

/** A question with 900 answers and 10,000 votes, in the space `help`, which 2,000 people read. */
export async function createHotQuestion(org: Org): Promise<HotQuestion> {
  const people = range(PEOPLE, "person-");
  const writers = range(100, "writer-");
  await org.patch("/admin/settings", { privileges: { downvote: 0 } });
  await org.sync(
    [...people, ...writers].map((id) => user(id)),
    space("help", ["everyone"], "writer"),
  );
  const asked = { title: "Why does the build agent hang?", body: bodyOf(1), space: "help", topics: ["ci"] };
  const { id } = await org.as("writer-0").post("/questions", asked);
  const question: HotQuestion = { id, answers: [], people, tokens: [] };
  await inParallel(4, range(ANSWERS, "").keys(), async (index) => {
    const writer = org.as(writers[index % writers.length] as string);
    question.answers[index] = (await writer.post(`/questions/${id}/answers`, { body: bodyOf(index) })).id;
  });
  await inParallel(64, people.entries(), async ([index, person]) => {
    question.tokens[index] = (await org.post("/tokens", { user: person })).token;
  });
  await inParallel(64, range(EARLIER_VOTES, "").keys(), (turn) => {
    const { answer, voter, dir } = voteOf(question, turn);
    return org.as(people[voter] as string).post(`/answers/${answer}/vote`, { dir });
  });
  await org.refresh();
  return question;
}

/** Returns a function that runs some work while the server takes 200 votes a second from the people. */
export function votingOn(url: string, question: HotQuestion, secrets: string[]) {
  // Not `fetch`, which would take a good share of the cores that are being measured.
  const agent = new Agent({ keepAlive: true });
  let turn = EARLIER_VOTES;

  async function castVote(): Promise<void> {
    const { answer, voter, dir } = voteOf(question, turn++);
    const headers = { authorization: `Bearer ${secrets[voter]}`, "content-type": "application/json" };
    const sent = request(`${url}/api/v1/answers/${answer}/vote`, { method: "POST", agent, headers });
    const [response] = await once(sent.end(JSON.stringify({ dir })), "response");
    if (response.resume().statusCode !== 204)
      throw new Error(`A vote got the status ${response.statusCode}.`);
  }

  return <Result>(work: () => Promise<Result>): Promise<Result> =>
    whileRepeating(VOTES_PER_SECOND, castVote, work).finally(() => agent.destroy());
}
