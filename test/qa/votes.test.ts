import { describe, expect, test } from "vitest";
import { waitForConsumer } from "../../src/platform/stream/catch-up.ts";
import { handleVotes, RECOUNTING, recountAndPublish } from "../../src/qa/vote-consumer.ts";
import { useFoyer } from "../support/foyer.ts";
import { keyOf } from "../support/inside.ts";
import { range, user } from "../support/records.ts";
import { answerIds, qaOrganisation } from "./support.ts";

const foyer = useFoyer();

async function replayVotes() {
  const { stream, qa } = foyer.services;
  const subscription = { topic: RECOUNTING.topic, consumer: "replay" };
  let messages = 0;
  const stop = await stream.consume(subscription, async (batch) => {
    await handleVotes(qa, batch);
    messages += batch.length;
  });
  await waitForConsumer(stream, subscription, AbortSignal.timeout(20_000)).finally(stop);
  return messages;
}

describe("votes", () => {
  test("412 up and 38 down outranks 2 up and 0 down", async () => {
    const org = await qaOrganisation(foyer);
    const voters = range(450, "voter-");
    await org.sync(voters.map((id) => user(id)));
    const question = await org.ask();
    const [proven, lucky] = [await org.answer(question), await org.answer(question)];
    await org.crowdVotes(lucky, 2);
    await Promise.all(voters.map((voter, index) => org.vote(voter, proven, index < 412 ? 1 : -1)));
    await org.refresh();
    expect((await org.read(question)).answers).toMatchObject([
      { id: proven, up: 412, down: 38, score: 374, confidence: expect.closeTo(0.886, 3), myVote: 0 },
      { id: lucky, up: 2, down: 0, score: 2, confidence: expect.closeTo(0.342, 3) },
    ]);
    expect(await org.reputation("bob")).toBe(4140 - 76);
  });

  test("the order is accepted, confidence, fewer down-votes, newer; other sorts ignore the tick", async () => {
    const org = await qaOrganisation(foyer);
    const question = await org.ask();
    const ids = [];
    for (const [up, down] of [
      [0, 3],
      [9, 5],
      [3, 0],
      [0, 0],
      [0, 0],
      [0, 2],
      [0, 1],
    ] as const) {
      ids.push(await org.answer(question));
      await org.crowdVotes(ids.at(-1) as string, up, down);
    }
    const [accepted, popular, sure, older, newer, worse, bad] = ids;
    await org.as("ann").post(`/questions/${question}/accept`, { answer: accepted });
    await org.refresh();
    expect(answerIds(await org.read(question))).toEqual([accepted, sure, popular, newer, older, bad, worse]);
    expect(answerIds(await org.read(question, "sort=votes"))).toEqual([
      popular,
      sure,
      newer,
      older,
      bad,
      worse,
      accepted,
    ]);
    expect(answerIds(await org.read(question, "sort=newest"))).toEqual(ids.toReversed());
  });

  test("50 concurrent changes by one person leave at most one vote, and a replay changes nothing", async () => {
    const org = await qaOrganisation(foyer);
    const question = await org.ask();
    const answer = await org.answer(question);
    await org.crowdVotes(answer, 1);
    await Promise.all(range(50, "").map((_, turn) => org.vote("cy", answer, (turn % 3) - 1)));
    const state = async () => [await org.reputation("bob"), (await org.read(question)).answers[0]];
    const [reputation, shown] = await state();
    const outcomes: Record<number, number[]> = { 1: [2, 0, 20], 0: [1, 0, 10], [-1]: [1, 1, 8] };
    expect([shown.up, shown.down, reputation]).toEqual(outcomes[shown.myVote]);
    expect(await replayVotes()).toBeGreaterThan(0);
    expect(await state()).toEqual([reputation, shown]);
  });

  test("a voter sees the true total after a recount in which votes cancel out", async () => {
    const org = await qaOrganisation(foyer);
    const question = await org.ask();
    const answer = await org.answer(question);
    await org.vote("mo", answer, 1);
    await org.vote("cy", answer, 0);
    await org.refresh();
    // Written behind the worker's back, so that one recount finds both changes.
    const { db, qa } = foyer.services;
    const set = (person: string, dir: 0 | 1) =>
      db.updateTable("votes").set({ dir }).where("post", "=", answer).where("person", "=", person).execute();
    await set("mo", 0);
    await set("cy", 1);
    expect((await org.read(question)).answers).toMatchObject([{ up: 2, myVote: 1 }]);
    await recountAndPublish(qa, await keyOf(foyer, org), [answer]);
    expect((await org.read(question)).answers).toMatchObject([{ up: 1, myVote: 1 }]);
  });

  test("importing again keeps the vote of a person who was erased", async () => {
    const org = await qaOrganisation(foyer);
    const old = { id: "old", title: "Old?", topics: [], body: "", author: "bob", up: 3, down: 0 };
    const runImport = () =>
      org.post("/import/qa?space=help", { questions: [{ ...old, createdAt: "2020-01-01T00:00:00Z" }] });
    await runImport();
    await org.as("mo").post("/questions/old/vote", { dir: 1 });
    await org.delete("/users/mo");
    expect(await runImport()).toEqual({ changed: 0 });
    expect([await org.reputation("bob"), (await org.read("old")).score]).toEqual([40, 4]);
  });

  test("switching the accepted answer 20 times, some at once, leaves one tick and one +15", async () => {
    const org = await qaOrganisation(foyer);
    const question = await org.ask();
    const answers = [await org.answer(question, "bob"), await org.answer(question, "cy")];
    const acceptOne = (turn: number) =>
      org.as("ann").post(`/questions/${question}/accept`, { answer: answers[turn % 2] });
    for (let turn = 0; turn < 5; turn++) await acceptOne(turn);
    await Promise.all(range(15, "").map((_, turn) => acceptOne(turn)));
    const { acceptedAnswer } = await org.read(question);
    expect(answers).toContain(acceptedAnswer);
    expect([await org.reputation("bob"), await org.reputation("cy")]).toEqual(
      answers.map((id) => (id === acceptedAnswer ? 15 : 0)),
    );
    await org.as("ann").post(`/questions/${question}/accept`, { answer: null });
    expect((await org.reputation("bob")) + (await org.reputation("cy"))).toBe(0);
  });

  test("nobody votes on their own post, earns by accepting their own answer, or accepts for another", async () => {
    const org = await qaOrganisation(foyer);
    const [question, other] = [await org.ask(), await org.ask()];
    const answer = await org.answer(question, "ann");
    expect(await org.status("ann", `POST /answers/${answer}/vote`, { dir: 1 })).toBe(403);
    expect(await org.status("ann", `POST /questions/${question}/vote`, { dir: 1 })).toBe(403);
    expect(await org.status("mo", `POST /questions/${question}/accept`, { answer })).toBe(403);
    expect(await org.status("ann", `POST /questions/${other}/accept`, { answer })).toBe(404);
    expect(await org.status("ann", `POST /questions/${question}/accept`, { answer: question })).toBe(404);
    expect(await org.status("ann", `POST /questions/${question}/accept`, { answer })).toBe(204);
    expect(await org.reputation("ann")).toBe(0);
  });
});

describe("privileges", () => {
  test("a person at 130 who falls to 120 is refused a down-vote, and allowed again at 125", async () => {
    const org = await qaOrganisation(foyer);
    const question = await org.ask();
    const [earner, second, target] = [
      await org.answer(question),
      await org.answer(question),
      await org.answer(question, "cy"),
    ];
    await org.crowdVotes(earner, 13);
    await org.patch("/admin/settings", { privileges: { preset: "community" } });
    const voteDown = () => org.as("bob").send("POST", `/answers/${target}/vote`, { dir: -1 });
    expect(await org.reputation("bob")).toBe(130);
    expect((await voteDown()).status).toBe(204);

    await org.vote("crowd-0", earner, 0);
    expect(await org.reputation("bob")).toBe(120);
    expect(await voteDown()).toMatchObject({
      status: 403,
      body: { detail: expect.stringMatching(/125.*120/) },
    });

    await org.vote("crowd-1", earner, 0);
    await org.as("ann").post(`/questions/${question}/accept`, { answer: second });
    expect(await org.reputation("bob")).toBe(125);
    expect((await voteDown()).status).toBe(204);
  });

  test("a new organisation lets anyone vote up, only space admins vote down, and points stop at 0", async () => {
    const org = await qaOrganisation(foyer, {});
    const answer = await org.answer(await org.ask());
    expect((await org.get("/admin/settings")).privileges).toEqual({
      upvote: 0,
      comment: 0,
      downvote: 50,
      edit: 200,
      close: 350,
    });
    expect((await org.as("dee").send("POST", `/answers/${answer}/vote`, { dir: -1 })).status).toBe(403);
    await org.vote("mo", answer, -1);
    expect(await org.reputation("bob")).toBe(0);
    await org.vote("cy", answer, 1);
    expect(await org.reputation("bob")).toBe(8);
  });
});
