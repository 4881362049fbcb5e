import { beforeEach, expect, test } from "vitest";
import { NOW, useFoyer } from "../support/foyer.ts";
import { page, views } from "../support/records.ts";

const foyer = useFoyer({ FOYER_RANK_EVERY_MS: "100" });
const PATIENTLY = { timeout: 30_000 };

beforeEach(() => foyer.startWorkers());

async function organisationWithTwoTrendingPages() {
  const org = await foyer.organisation(page("top"), page("second"));
  await org.report(views("top", 3, NOW), views("second", 2, NOW));
  await org.refresh();
  expect(await org.as("ann").home()).toHaveLength(2);
  return org;
}

test("the worker ranks by itself after events, catalog changes and settings changes", async () => {
  const org = await foyer.organisation(page("p"));
  const list = async () => (await org.get("/admin/trending")).items;
  expect(await list()).toEqual([]);
  await org.report(views("p", 2, NOW), views("late", 4, NOW));
  await org.as("ann").put("/pages/p/like");
  await expect.poll(list, PATIENTLY).toEqual([{ id: "p", score: 5 }]);
  await org.sync(page("late"));
  await expect.poll(list, PATIENTLY).toHaveLength(2);
  await org.patch("/admin/settings", { ranking: { likeWeight: 0 } });
  await expect.poll(list, PATIENTLY).toEqual([
    { id: "late", score: 4 },
    { id: "p", score: 2 },
  ]);
  const waiting = () => foyer.services.db.selectFrom("stale_rankings").select("org").execute();
  await expect.poll(waiting, PATIENTLY).toEqual([]);
});

test("with the workers stopped, a deleted page and a page just read are gone at once", async () => {
  const org = await organisationWithTwoTrendingPages();
  await foyer.stopWorkers();
  await org.delete("/pages/top");
  expect(await org.as("ann").home()).toEqual(["second"]);
  expect((await org.get("/admin/trending")).items).toMatchObject([{ id: "second" }]);
  await org.as("ann").post("/pages/second/view");
  expect(await org.as("ann").get("/home")).toMatchObject({ items: [], degraded: [] });

  // Bob's filter is first built after his view, from a warehouse that has not heard of it.
  await org.as("bob").post("/pages/second/view");
  expect(await org.as("bob").get("/home")).toMatchObject({ items: [], degraded: [] });
});

test("a view whose bits were lost with the cache leaves the answer degraded until it is counted", async () => {
  const org = await organisationWithTwoTrendingPages();
  await foyer.stopWorkers();
  await org.as("ann").post("/pages/top/view");
  await foyer.services.cache.clear();
  for (const _ of ["first", "again"]) {
    expect((await org.as("ann").get("/home")).degraded).toEqual(["read-history"]);
  }
  await foyer.startWorkers();
  await expect
    .poll(() => org.as("ann").get("/home"), PATIENTLY)
    .toMatchObject({ items: [{ id: "second" }], degraded: [] });
});

test("likes and comments wait in the outbox while the workers are stopped", async () => {
  const org = await organisationWithTwoTrendingPages();
  await foyer.stopWorkers();
  await org.as("bob").put("/pages/second/like");
  await org.as("bob").post("/pages/second/comments", { body: "Useful" });
  const outbox = () => foyer.services.db.selectFrom("outbox").select("id").execute();
  expect(await outbox()).toHaveLength(2);
  await foyer.startWorkers();
  await expect.poll(outbox, PATIENTLY).toEqual([]);
  await expect
    .poll(async () => (await org.get("/admin/trending")).items[0], PATIENTLY)
    .toEqual({ id: "second", score: 10 });
});
