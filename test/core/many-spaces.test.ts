import { beforeAll, describe, expect, test } from "vitest";
import { MANY_TOPICS } from "../../src/home/topic-feed/orders.ts";
import { feedsOrganisation } from "../feeds/support.ts";
import { idsOf } from "../support/client.ts";
import { NOW, useFoyer } from "../support/foyer.ts";
import { page, range, space, user } from "../support/records.ts";

const foyer = useFoyer();
const sorted = (items) => idsOf({ items }).sort();

describe("someone who reads hundreds of spaces", () => {
  // Each closed id is a piece of an open one, and would match if a list were cut at the wrong place.
  const OPEN = ["a,b", "{c}", '"d"', "e\\nf", "g h", "NULL"];
  const CLOSED = ["a", "b", "c", "d", "e", "f", "g"];
  let org: Awaited<ReturnType<typeof feedsOrganisation>>;
  const asked: string[] = [];

  beforeAll(async () => {
    org = await feedsOrganisation(foyer);
    await org.sync(
      [...range(300, "empty-"), ...OPEN].map((id) => space(id, ["user:cy", "user:bob"], "admin")),
      CLOSED.map((id) => space(id, ["user:bob"], "admin")),
      [...OPEN, ...CLOSED].map((id) => page(id, { space: id })),
    );
    for (const id of [...OPEN, ...CLOSED]) {
      const question = await org.ask({ space: id, topics: ["sql"] }, "bob");
      if (OPEN.includes(id)) asked.push(question);
    }
    await org.followTopics("cy", "sql", ...range(MANY_TOPICS, "quiet"));
    await org.refresh();
  });

  test.for(["/questions", "/questions/tagged/sql", "/users/bob/contributions", "/feed/topics"])(
    "gets their questions, and no others, from %s",
    async (path) => {
      expect(sorted(await org.as("cy").all(path))).toEqual(asked.toSorted());
    },
  );

  test("counts, browses and administers those spaces alone", async () => {
    const cy = org.as("cy");
    expect((await cy.get("/users/bob/profile")).questions).toBe(OPEN.length);
    expect(sorted(await cy.all("/home"))).toEqual(OPEN.toSorted());
    expect(sorted(await cy.all("/admin/spaces"))).toEqual([...range(300, "empty-"), ...OPEN].sort());
  });
});

test("a guest of one space in many finds its few stories behind a full timeline of hidden ones", async () => {
  const org = await feedsOrganisation(foyer);
  const createdAt = (time: number) => new Date(time).toISOString();
  await org.sync(
    user("gus"),
    range(20, "empty-").map((id) => space(id, [])),
    space("shop", ["user:gus"]),
  );
  await org.follow("gus", "author");
  await org.sync(
    user("gus", { guest: true }),
    range(300, "old-").map((id) => page(id, { space: "shop", createdAt: createdAt(NOW - 1000) })),
    range(900, "hidden-").map((id) => page(id, { createdAt: createdAt(NOW) })),
  );
  await org.refresh();
  expect(sorted(await org.as("gus").all("/feed/following"))).toEqual(range(300, "old-").sort());
});
