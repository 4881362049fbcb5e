import { describe, expect, test } from "vitest";
import { idsOf } from "../support/client.ts";
import { useFoyer } from "../support/foyer.ts";
import { keyOf } from "../support/inside.ts";
import { CROWD } from "../support/records.ts";
import { answerIds, qaOrganisation } from "./support.ts";

const foyer = useFoyer();

describe("closing", () => {
  test("three different people close a question, which then takes no answers until three reopen it", async () => {
    const org = await qaOrganisation(foyer, { close: 0 });
    const question = await org.ask();
    const close = (person: string, reason: string) =>
      org.as(person).post(`/questions/${question}/close`, { reason });
    await close("bob", "unclear");
    await close("bob", "unclear");
    expect(await close("cy", "unclear")).toEqual({ closed: false, votes: 2, votesNeeded: 3 });
    await close("dee", "other");
    expect((await org.read(question)).closed).toMatchObject({ reason: "unclear" });
    expect(await org.status("bob", `POST /questions/${question}/answers`, { body: "x" })).toBe(409);
    const states = [];
    for (const person of ["bob", "cy", "dee"])
      states.push((await org.as(person).post(`/questions/${question}/reopen`)).closed);
    expect(states).toEqual([true, true, false]);
    await org.answer(question);
  });

  test("a space admin closes alone, as a duplicate only within the space", async () => {
    const org = await qaOrganisation(foyer);
    const [question, original, secret] = [
      await org.ask(),
      await org.ask(),
      await org.ask({ space: "secret" }),
    ];
    const close = (person: string, duplicateOf: string) =>
      org.status(person, `POST /questions/${question}/close`, { duplicateOf });
    expect([await close("bob", original), await close("mo", secret), await close("mo", original)]).toEqual([
      403, 400, 200,
    ]);
    expect((await org.read(question)).closed).toMatchObject({ reason: "duplicate", duplicateOf: original });
  });
});

describe("merging", () => {
  test("A into B, then B into C: A leads to C, which has all the answers, votes and comments", async () => {
    const org = await qaOrganisation(foyer);
    const [a, b, c] = [await org.ask({ topics: ["t"] }), await org.ask(), await org.ask()];
    const answers = [await org.answer(a), await org.answer(b, "mo"), await org.answer(c, "mo")] as const;
    await org.vote("cy", answers[0], 1);
    await org.as("cy").post(`/answers/${answers[0]}/comments`, { body: "Good" });
    await org.as("ann").post(`/questions/${a}/accept`, { answer: answers[0] });
    await org.read(c);
    await org.as("mo").post(`/questions/${a}/merge`, { into: b });
    await org.as("mo").post(`/questions/${b}/merge`, { into: c });

    const late = await org.answer(a);
    const merged = await org.read(a);
    expect(merged).toMatchObject({ id: c, acceptedAnswer: null, answerCount: 4 });
    expect(answerIds(merged).sort()).toEqual([...answers, late].sort());
    expect(merged.answers[0]).toMatchObject({ id: answers[0], up: 1, myVote: 1 });
    expect(await org.as("cy").all(`/answers/${answers[0]}/comments`)).toHaveLength(1);
    expect(await org.reputation("bob")).toBe(10);
    expect(idsOf(await org.as("cy").get("/questions"))).toEqual([c]);
    expect(await org.as("cy").all("/topics")).toEqual([]);
  });

  test("paging, comments and the ledger all work through a merged question's id", async () => {
    const org = await qaOrganisation(foyer);
    const [a, b] = [await org.ask(), await org.ask()];
    const answers = [await org.answer(a), await org.answer(a), await org.answer(b)];
    const cy = org.as("cy");
    await cy.post(`/questions/${a}/vote`, { dir: 1 });
    const before = await org.read(a, "limit=1");
    await org.as("mo").post(`/questions/${a}/merge`, { into: b });

    const first = await org.read(a, "limit=2");
    const second = await org.read(a, `limit=2&cursor=${first.next}`);
    expect([...answerIds(first), ...answerIds(second)].sort()).toEqual(answers.sort());
    expect(await org.status("cy", `GET /questions/${a}?cursor=${before.next}`)).toBe(400);

    expect(await cy.post(`/questions/${a}/comments`, { body: "Late" })).toMatchObject({ question: b });
    expect((await cy.get(`/questions/${a}/comments`)).items).toMatchObject([{ body: "Late" }]);
    await org.refresh();
    expect((await cy.get("/users/ann/reputation")).items).toMatchObject([
      { points: 10, post: { id: a, kind: "question", question: { id: b } } },
    ]);
  });

  test("a cycle is refused, and so is a merge across spaces or without the privilege", async () => {
    const org = await qaOrganisation(foyer);
    const [a, b, c, secret] = [
      await org.ask(),
      await org.ask(),
      await org.ask(),
      await org.ask({ space: "secret" }),
    ];
    const merge = (from: string, into: string, person = "mo") =>
      org.status(person, `POST /questions/${from}/merge`, { into });
    expect(await merge(a, b, "ann")).toBe(403);
    expect([await merge(a, a), await merge(a, secret), await merge(secret, a)]).toEqual([409, 409, 409]);
    expect([await merge(a, b), await merge(a, b), await merge(b, a), await merge(a, c)]).toEqual([
      200, 200, 409, 409,
    ]);
    expect((await Promise.all([merge(b, c), merge(c, b)])).sort()).toEqual([200, 409]);
  });

  test("votes that race a merge are all counted", async () => {
    const org = await qaOrganisation(foyer);
    const [a, b] = [await org.ask(), await org.ask()];
    const answer = await org.answer(a);
    const voteInTurn = async (people: string[]) => {
      for (const person of people) await org.vote(person, answer, 1);
    };
    await Promise.all([
      voteInTurn(CROWD.slice(0, 15)),
      voteInTurn(CROWD.slice(15, 30)),
      org.as("mo").post(`/questions/${a}/merge`, { into: b }),
    ]);
    await org.refresh();
    expect((await org.read(b)).answers).toMatchObject([{ id: answer, up: 30 }]);
  });
});

test("a renamed topic takes its followers along, and the rename is audited", async () => {
  const org = await qaOrganisation(foyer);
  const { db } = foyer.services;
  const follow = { org: await keyOf(foyer, org), kind: "followedTopic", present: true, version: 1 };
  const follows = [
    ["ann", "k8s"],
    ["bob", "k8s"],
    ["bob", "kube"],
  ].map(([person, target]) => ({ ...follow, person, target }));
  await db.insertInto("marks").values(follows).execute();
  await org.as("dee").post("/topics/k8s/rename", { to: "kube" });
  const marks = await db
    .selectFrom("marks")
    .selectAll()
    .where("org", "=", follow.org)
    .orderBy("person")
    .execute();
  expect(marks.filter(({ present }) => present)).toMatchObject([
    { person: "ann", target: "kube" },
    { person: "bob", target: "kube" },
  ]);
  expect(await org.all("/admin/audit")).toContainEqual(
    expect.objectContaining({ action: "topic.renamed", after: { id: "kube" } }),
  );
});

test("anyone flags a post, and the space's admins dismiss the flags or delete it", async () => {
  const org = await qaOrganisation(foyer, { preset: "community" });
  const question = await org.ask();
  const answer = await org.answer(question);
  await org.as("cy").post(`/questions/${question}/flags`, { reason: "Old" });
  for (const person of ["ann", "cy", "cy"])
    await org.as(person).post(`/answers/${answer}/flags`, { reason: "Spam" });
  expect(await org.as("dee").all("/flags")).toEqual([]);
  expect(await org.as("mo").all("/flags")).toMatchObject([
    { id: question, kind: "question", reasons: ["Old"] },
    { id: answer, kind: "answer", flags: 2, author: { id: "bob" } },
  ]);
  expect(await org.status("ann", `DELETE /questions/${question}/flags`)).toBe(403);
  await org.as("mo").delete(`/questions/${question}/flags`);
  await org.as("mo").delete(`/answers/${answer}`);
  await org.as("mo").post(`/answers/${answer}/restore`);
  expect(await org.as("mo").all("/flags")).toEqual([]);
});
