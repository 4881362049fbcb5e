import axe from "axe-core";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { afterAll, afterEach } from "vitest";
import which from "which";
import type { RunningService } from "../../src/cli/service.ts";
import { orgPath } from "../../src/web/paths.ts";
import { sessionOf } from "./pages.ts";

const PROGRAMS = ["chromium", "chromium-browser", "google-chrome"];

/** Absent on a machine without Chromium, where `describe.skipIf(!CHROMIUM)` leaves the browser tests out. */
export const CHROMIUM = PROGRAMS.map((name) => which.sync(name, { nothrow: true })).find(Boolean);

if (!CHROMIUM && process.env.CI) throw new Error("The browser tests need Chromium on the PATH.");

/** One Chromium for a test file, started on first use. Each tab has cookies of its own and ends with its test. */
export function useBrowser() {
  let starting: Promise<Browser> | undefined;
  afterEach(async () => {
    for (const context of (await starting)?.contexts() ?? []) await context.close();
  });
  afterAll(async () => (await starting)?.close());

  async function newTab(options: BrowserContextOptions = {}) {
    starting ??= chromium.launch({ executablePath: CHROMIUM });
    return (await (await starting).newContext(options)).newPage();
  }

  /** A tab signed in as the person, open at a path after `/o/:org`. */
  async function tabAs(
    foyer: RunningService,
    org: { id: string },
    person: string,
    path = "/",
    options: BrowserContextOptions = {},
  ) {
    const tab = await newTab(options);
    const [name, value] = (await sessionOf(foyer, org.id, person)).split("=");
    await tab.context().addCookies([{ name, value, url: foyer.url }]);
    await tab.goto(foyer.url + orgPath(org.id, path));
    return tab;
  }

  return { newTab, tabAs };
}

const COLOUR_RULES = ["color-contrast", "link-in-text-block"];

/** What axe finds serious or critical on the tab's page, in the light and in the dark theme. */
export async function seriousViolations(tab: Page): Promise<string[]> {
  const found = [];
  await tab.evaluate(axe.source);
  for (const colorScheme of ["light", "dark"] as const) {
    await tab.emulateMedia({ colorScheme });
    // The themes differ only in colour, so the other rules run once.
    const options = { resultTypes: ["violations"], ...(colorScheme === "dark" && { runOnly: COLOUR_RULES }) };
    const { violations } = await tab.evaluate<axe.AxeResults>(`axe.run(${JSON.stringify(options)})`);
    for (const { id, impact, nodes } of violations)
      if (impact === "serious" || impact === "critical")
        found.push(`${colorScheme}: ${id} at ${nodes[0].html}`);
  }
  return found;
}
