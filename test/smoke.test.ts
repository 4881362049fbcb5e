import { expect, test } from "vitest";
import { NOW, useFoyer } from "./support/foyer.ts";
import { page, views } from "./support/records.ts";

const foyer = useFoyer();

test("a page that two people read trends, until the person reads it too", async () => {
  const org = await foyer.organisation(page("p"));
  await org.report(views("p", 2, NOW));
  expect(await org.trending()).toEqual([{ id: "p", score: 2 }]);
  expect(await org.as("ann").home()).toEqual(["p"]);
  await org.as("ann").post("/pages/p/view");
  expect(await org.as("ann").home()).toEqual([]);
});
