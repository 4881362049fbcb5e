import { describe, expect, onTestFinished, test } from "vitest";
import { startWiki } from "../../examples/tiny-wiki/wiki.ts";
import { HOUR } from "../../src/platform/clock.ts";
import { CHROMIUM, useBrowser } from "../support/browser.ts";
import { client } from "../support/client.ts";
import { useFoyer } from "../support/foyer.ts";
import { page } from "../support/records.ts";

const foyer = useFoyer();
const { newTab } = useBrowser();
const WIKI = "https://wiki.example.com";

test("only a listed origin gets an answer, and only to the calls of an embed token", async () => {
  const org = await foyer.organisation([page("a")]);
  const rival = await foyer.organisation();
  await rival.patch("/admin/settings", { embedOrigins: [WIKI] });
  const { token } = await org.post("/tokens", { user: "ann" });
  const fromWiki = client(foyer.url, token, { origin: WIKI });

  expect((await fromWiki.send("PUT", "/pages/a/hide")).status).toBe(403);
  await org.patch("/admin/settings", { embedOrigins: [WIKI] });
  const { body, headers } = await fromWiki.send("GET", "/home");
  expect(body.items).toHaveLength(1);
  expect(headers.get("access-control-allow-origin")).toBe(WIKI);
  expect((await fromWiki.send("GET", "/me")).headers.has("access-control-allow-origin")).toBe(false);
  expect((await client(foyer.url).send("OPTIONS", "/sync")).status).toBe(404);

  await org.patch("/admin/settings", { embedOrigins: [] });
  expect((await fromWiki.send("GET", "/home")).status).toBe(403);
});

test.for(["*", "null", "https://*.example.com", `${WIKI}/`, "wiki.example.com"])(
  "%s is no origin",
  async (origin) => {
    const { status, body } = await (await foyer.organisation()).send("PATCH", "/admin/settings", {
      embedOrigins: [origin],
    });
    expect([status, body.errors[0].field]).toEqual([400, "embedOrigins[0]"]);
  },
);

describe.skipIf(!CHROMIUM)("the tiny wiki", () => {
  async function openWiki() {
    const org = await foyer.organisation();
    const { url, server } = await startWiki({ url: foyer.url, apiKey: org.apiKey }, 0);
    onTestFinished(() => void server.close());
    return { org, url, tab: await newTab() };
  }

  test("shows each person their list, hides with undo, and renews an expired token", async () => {
    const { org, url, tab } = await openWiki();
    await org.sync(page("x", { title: "<b>bold</b>", url: "javascript:alert(1)" }));
    await tab.goto(url);
    await tab.getByText("<b>bold</b>").waitFor();
    expect((await tab.locator("foyer-home a[href]").allInnerTexts()).sort()).toEqual([
      "Booking leave",
      "How we deploy",
      "The coffee machine",
    ]);

    foyer.now += HOUR;
    const button = tab.getByRole("listitem").filter({ hasText: "Booking leave" }).getByRole("button");
    await button.click();
    await button.getByText("Undo hide").waitFor();
    expect(await org.as("ada").home()).not.toContain("leave");
    await button.click();
    await button.getByText("Hide", { exact: true }).waitFor();
    expect(await org.as("ada").home()).toContain("leave");

    await tab.goto(`${url}/become/bo`);
    await tab.getByRole("link", { name: "Ada's surprise party" }).waitFor();
    await tab.locator("foyer-home").evaluate((element) => element.setAttribute("limit", "3"));
    await tab.getByRole("button", { name: "Show more" }).click();
    await tab.getByRole("listitem").nth(4).waitFor();
    expect(new Set(await tab.locator("foyer-home a").allInnerTexts()).size).toBe(5);
  });

  test("records a view after three visible seconds", async () => {
    const { org, url, tab } = await openWiki();
    await tab.clock.install({ time: 0 });
    await tab.clock.pauseAt(60_000);
    await tab.goto(`${url}/pages/coffee`);
    // Counted in the page, so that a call made too early cannot arrive after the check.
    await tab.evaluate("calls = 0; realFetch = fetch; fetch = (...all) => (calls++, realFetch(...all)); 0");
    const setHidden = (hidden: boolean) =>
      tab.evaluate((value) => {
        Object.defineProperty(document, "hidden", { value, configurable: true });
        document.dispatchEvent(new Event("visibilitychange"));
      }, hidden);

    await tab.clock.runFor(2000);
    await setHidden(true);
    await tab.clock.runFor(60_000);
    await setHidden(false);
    await tab.clock.runFor(900);
    expect(await tab.evaluate("calls")).toBe(0);

    await Promise.all([tab.waitForResponse("**/pages/coffee/view"), tab.clock.runFor(200)]);
    expect((await org.as("ada").home()).sort()).toEqual(["deploys", "leave"]);
  });
});
