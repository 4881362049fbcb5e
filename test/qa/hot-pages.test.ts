import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { MINUTE } from "../../src/platform/clock.ts";
import { createQa } from "../../src/qa/qa.ts";
import { ORDER_EXPIRES_MS } from "../../src/qa/reading/orders.ts";
import { recountAndPublish } from "../../src/qa/vote-consumer.ts";
import { tracesOf } from "../privacy/traces.ts";
import { useFoyer } from "../support/foyer.ts";
import { keyOf } from "../support/inside.ts";
import { CROWD, range, space, user } from "../support/records.ts";
import { qaOrganisation } from "./support.ts";

const foyer = useFoyer();

/** Reads a question as a process would that shares the stores, and has nothing in memory yet. */
async function otherProcess(org: Awaited<ReturnType<typeof qaOrganisation>>, question: string) {
  const { threads } = createQa(foyer.services);
  const entered = await foyer.services.permissions.enter(await keyOf(foyer, org));
  const [node] = (await entered?.resident.items.load([`question:${question}`], entered.versions)) ?? [];
  if (!entered || !node?.item) throw new Error("The question is missing.");
  const { item } = node;
  return async () => (await threads.read(entered, item, { sort: "best", limit: 20 })).shared;
}

test("a sorted set keeps the latest label, highest score first and ties by text", async () => {
  const { cache } = foyer.services;
  const members = range(1500, "m").map((text, index) => ({ text, score: index < 3 ? 0.9 : index / 1e4 }));
  await cache.setSorted("set", { label: "1", members: [{ text: "old", score: 1 }] }, MINUTE);
  await cache.setSorted("set", { label: "3", members }, MINUTE);
  await cache.setSorted("set", { label: "2", members: [{ text: "slow", score: 1 }] }, MINUTE);
  const texts = ["m2", "m1", "m0", ...range(1500, "m").slice(3).reverse()];
  expect(await cache.getSorted("set", "2")).toEqual({ label: "3", texts });
  expect([await cache.getSorted("set", "3"), await cache.getSorted("missing")]).toEqual([
    undefined,
    undefined,
  ]);
});

test("1,000 concurrent reads at expiry, in two processes, cause one rebuild", async () => {
  const org = await qaOrganisation(foyer);
  const question = await org.ask();
  await org.answer(question);
  const read = await otherProcess(org, question);
  // Stored by another process, so that both readers below start from the cache's copy.
  const before = await (await otherProcess(org, question))();
  const readers = [read, await otherProcess(org, question)];
  const rebuilds = vi.spyOn(foyer.services.cache, "setSorted");
  onTestFinished(() => rebuilds.mockRestore());
  for (const reader of readers) expect(await reader()).toEqual(before);
  expect(rebuilds).not.toHaveBeenCalled();

  foyer.now += ORDER_EXPIRES_MS + 1;
  const pages = await Promise.all(readers.flatMap((reader) => range(500, "").map(reader)));
  expect(new Set(pages.map((page) => JSON.stringify(page)))).toEqual(new Set([JSON.stringify(before)]));
  await vi.waitFor(() => expect(rebuilds).toHaveBeenCalled(), 10_000);
  await setTimeout(100);
  expect(rebuilds).toHaveBeenCalledTimes(1);
});

test("another process shows an edit at once, and an emptied cache loses nothing", async () => {
  const org = await qaOrganisation(foyer);
  const question = await org.ask();
  const answer = await org.answer(question);
  await org.crowdVotes(answer, 3, 1);
  await org.refresh();
  const read = await otherProcess(org, question);
  await read();
  await org.as("bob").patch(`/answers/${answer}`, { body: "Better." });
  await org.sync(user("bob", { name: "Robert" }));
  const expected = [{ body: "Better.", up: 3, down: 1 }];
  expect((await read()).answers).toMatchObject(expected);
  expect((await org.read(question)).answers[0].author.name).toBe("Robert");

  await foyer.services.cache.clear();
  expect((await (await otherProcess(org, question))()).answers).toMatchObject(expected);
});

test("concurrent readers each get their own votes", async () => {
  const org = await qaOrganisation(foyer);
  const question = await org.ask({ body: '"myVote":0 é' });
  const answer = await org.answer(question, "bob", '{"myVote":1}');
  await org.crowdVotes(answer, 10, 10);
  await org.as("crowd-0").post(`/questions/${question}/vote`, { dir: -1 });
  await org.refresh();
  const readers = [...CROWD.slice(0, 30), ...CROWD.slice(0, 30)];
  const pages = await Promise.all(readers.map((person) => org.read(question, "", person)));
  expect(pages).toMatchObject(
    readers.map((_, turn) => ({
      body: '"myVote":0 é',
      myVote: turn % 30 === 0 ? -1 : 0,
      answers: [{ body: '{"myVote":1}', myVote: [1, -1, 0][Math.floor((turn % 30) / 10)] }],
    })),
  );
});

test("a token's holder sees their own votes, and loses the hot page with their access", async () => {
  const org = await qaOrganisation(foyer);
  const question = await org.ask();
  const answer = await org.answer(question);
  const cy = await org.withToken("cy");
  await cy.get(`/questions/${question}`);
  await cy.post(`/answers/${answer}/vote`, { dir: -1 });
  expect((await cy.get(`/questions/${question}`)).answers).toMatchObject([{ myVote: -1, down: 1 }]);
  expect((await cy.send("GET", "/questions/%00")).status).toBe(400);
  await org.sync(space("help", ["user:ann"]));
  expect((await cy.send("GET", `/questions/${question}`)).status).toBe(404);
  await org.sync(user("cy", { active: false }));
  expect((await cy.send("GET", `/questions/${question}`)).status).toBe(401);
});

test("an erased person's posts and votes stay, with nothing that names them", async () => {
  const org = await qaOrganisation(foyer, { downvote: 0, close: 0, edit: 0 });
  const leaver = user("leaver-7", { name: "Zebedee" });
  await org.sync(leaver);
  const question = await org.ask();
  const [theirs, other] = [await org.answer(question, leaver.id), await org.answer(question)];
  await org.crowdVotes(theirs, 2);
  await org.vote(leaver.id, other, 1);
  await org.as(leaver.id).patch(`/answers/${other}`, { body: "Tidied." });
  await org.as(leaver.id).post(`/answers/${other}/comments`, { body: "Thanks" });
  await org.as(leaver.id).post(`/answers/${other}/flags`, { reason: "Old" });
  await org.as(leaver.id).post(`/questions/${question}/close`, {});
  await org.refresh();
  await org.read(question, "", leaver.id);

  await org.delete(`/users/${leaver.id}`);
  await org.refresh();
  await recountAndPublish(foyer.services.qa, await keyOf(foyer, org), [theirs, other]);
  expect((await org.read(question)).answers).toMatchObject([
    { id: theirs, up: 2, author: { id: "", name: "Unknown author" } },
    { id: other, up: 1, body: "Tidied." },
  ]);
  expect(await org.reputation("bob")).toBe(10);
  expect(await tracesOf(foyer, leaver.id, leaver.name)).toEqual([]);

  await org.sync(leaver);
  await org.vote(leaver.id, theirs, -1);
  expect((await org.read(question, "", leaver.id)).answers).toMatchObject([{ myVote: -1 }, { myVote: 0 }]);
  expect(await org.reputation(leaver.id)).toBe(0);
});

// Last, because the workers stay stopped.
test("before a recount the voter sees their own vote, once, and others do not", async () => {
  const org = await qaOrganisation(foyer);
  const question = await org.ask();
  const answer = await org.answer(question);
  await org.crowdVotes(answer, 1);
  await org.refresh();
  await foyer.stopWorkers();
  const seenBy = async (person: string) => {
    const { up, down, myVote } = (await org.read(question, "", person)).answers[0];
    return [up, down, myVote];
  };
  await org.vote("cy", answer, 1);
  expect([await seenBy("cy"), await seenBy("ann")]).toEqual([
    [2, 0, 1],
    [1, 0, 0],
  ]);
  await recountAndPublish(foyer.services.qa, await keyOf(foyer, org), [answer]);
  expect([await seenBy("cy"), await seenBy("ann")]).toEqual([
    [2, 0, 1],
    [2, 0, 0],
  ]);
  await org.vote("cy", answer, -1);
  expect(await seenBy("cy")).toEqual([1, 1, -1]);
  await org.vote("cy", answer, 0);
  expect(await seenBy("cy")).toEqual([1, 0, 0]);
});
