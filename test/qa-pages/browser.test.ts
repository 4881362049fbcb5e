import { describe, expect, test } from "vitest";
import { qaOrganisation } from "../qa/support.ts";
import { CHROMIUM, seriousViolations, useBrowser } from "../support/browser.ts";
import { useFoyer } from "../support/foyer.ts";

const foyer = useFoyer();
const { tabAs } = useBrowser();

const press = (scope, name: string) => scope.getByRole("button", { name, exact: true }).click();

describe.skipIf(!CHROMIUM)("in a browser", () => {
  test("Ann asks and sees similar questions, Bob answers without scripts, and Ann votes without a reload and accepts", async () => {
    const org = await qaOrganisation(foyer, {});
    await org.ask({ title: "How do I count the rows of a table?" }, "cy");
    await org.refresh();
    const ann = await tabAs(foyer, org, "ann", "/ask");
    const complaints: string[] = [];
    ann.on("console", (message) => message.type() === "error" && complaints.push(message.text()));
    ann.on("pageerror", (error) => complaints.push(error.message));
    await ann.getByLabel("Title").fill("How do I count rows?");
    await ann
      .locator("#similar")
      .getByRole("link", { name: "How do I count the rows of a table?" })
      .waitFor();
    await ann.getByLabel("Details").fill("```sql\nselect 1\n```");
    await ann.locator("[name=space]").selectOption("help");
    await press(ann, "Preview");
    expect(await ann.locator(".preview .hljs-keyword").textContent()).toBe("select");
    await press(ann, "Post question");
    await ann.waitForURL(/\/questions\//);

    const path = `/questions/${ann.url().split("/").at(-1)}`;
    const bob = await tabAs(foyer, org, "bob", path, { javaScriptEnabled: false });
    await bob.getByLabel("Your answer").fill("Use **count**.");
    await press(bob, "Preview");
    await press(bob, "Post answer");
    await bob.locator(".answer strong", { hasText: "count" }).waitFor();

    await ann.reload();
    await ann.getByLabel("Your answer").fill("Half a thought");
    await ann.evaluate("window.isSamePage = true");
    const answer = ann.locator(".answer");
    await press(answer, "Vote down");
    await ann.getByText("Voting down needs 50 reputation points").waitFor();
    await press(answer, "Vote up");
    await answer.locator("[name=up][aria-pressed=true]").waitFor();
    expect([await answer.locator(".score").textContent(), await ann.evaluate("window.isSamePage")]).toEqual([
      "1",
      true,
    ]);
    await press(answer, "Accept this answer");
    await answer.getByText("Accepted").waitFor();
    expect(await ann.getByLabel("Your answer").inputValue()).toBe("Half a thought");
    expect(await org.reputation("bob")).toBe(25);
    expect(complaints).toEqual([]);
    expect(await seriousViolations(ann)).toEqual([]);
  });

  test("text that the network lost is there on the next visit, and gone once it is posted", async () => {
    const org = await qaOrganisation(foyer);
    const tab = await tabAs(foyer, org, "bob", `/questions/${await org.ask()}`);
    const address = tab.url();
    await tab.getByLabel("Your answer").fill("Long and careful");
    await tab.route("**/answers", (route) => route.abort(), { times: 1 });
    await Promise.all([tab.waitForEvent("framenavigated"), press(tab, "Post answer")]);
    await tab.goto(address);
    expect(await tab.getByLabel("Your answer").inputValue()).toBe("Long and careful");
    await press(tab, "Post answer");
    await tab.waitForURL(/answer=/);
    expect(await tab.getByLabel("Your answer").inputValue()).toBe("");
  });
});
