import { expect, test } from "vitest";
import { ORG } from "../../src/web/paths.ts";
import { feedsOrganisation } from "../feeds/support.ts";
import { CHROMIUM, seriousViolations, useBrowser } from "../support/browser.ts";
import { ON_SERVERS } from "../support/environment.ts";
import { NOW, useFoyer } from "../support/foyer.ts";
import { group, page, views } from "../support/records.ts";

const foyer = useFoyer();
const { tabAs } = useBrowser();

const PHONE = { width: 360, height: 700 };
/** Redirects, downloads and pieces of pages. Every other address that a browser can open is checked. */
const NOT_A_PAGE =
  /^$|^\/admin$|\/(open|link|start|callback|choices|similar|suggestions|export|download|:report|experiments\/:id|sitemap\.xml)$/;
const QUERIES = { "/search": "?q=how", "/topics/rename": "?topic=sql" };

const grant = (subject: string, role: string) => ({ subject, role });

// The markup does not depend on the stores, so one run of the suite is enough.
test.skipIf(!CHROMIUM || ON_SERVERS)(
  "every page fits a phone, breaks no policy and passes axe in both themes",
  async () => {
    const org = await feedsOrganisation(foyer);
    await org.patch("/admin/settings", { allowPublic: true });
    const grants = [grant("user:dee", "admin"), grant("everyone", "writer"), grant("public", "reader")];
    await org.sync(page("p", { topics: ["sql"] }), group("team", ["user:ann"]), {
      kind: "space",
      id: "help",
      name: "Help",
      grants,
    });
    await org.report(views("p", 5, NOW));
    const question = await org.ask({ topics: ["sql"] });
    const ids = {
      questions: question,
      answers: await org.answer(question),
      posts: await org.say("bob"),
      people: (await org.post("/admin/users", { id: "eve", name: "Eve" })).id,
      groups: "team",
      spaces: "help",
      pages: "p",
      tagged: "sql",
    };
    await org.follow("dee", "bob");
    await org.post("/admin/experiments", { name: "Younger", formula: { agePenalty: 1 } });
    await org.refresh();

    const paths = foyer.routes
      .filter(({ method, path }) => method === "GET" && path.startsWith(ORG))
      .map(({ path }) => path.slice(ORG.length))
      .filter((path) => !NOT_A_PAGE.test(path))
      .map(
        (path) => path.replace(/(\w+)\/:\w+/, (_, kind) => `${kind}/${ids[kind]}`) + (QUERIES[path] ?? ""),
      );
    expect(paths.length).toBeGreaterThan(40);

    const tab = await tabAs(foyer, org, "dee", "/", { viewport: PHONE });
    const faults: string[] = [];
    const note = (fault: string) => faults.push(`${tab.url()}: ${fault}`);
    tab.on("console", (message) => message.type() === "error" && note(message.text()));
    tab.on("pageerror", (error) => note(error.message));
    async function check(path: string) {
      const response = await tab.goto(`${foyer.url}/o/${org.id}${path}`);
      if (!response.ok()) note(`status ${response.status()}`);
      if ((await tab.evaluate<number>("document.documentElement.scrollWidth")) > PHONE.width)
        note("too wide");
      for (const violation of await seriousViolations(tab)) note(violation);
    }
    for (const path of paths) await check(path);

    // These show only after a button is pressed.
    async function press(name: string) {
      await tab.getByRole("button", { name, exact: true }).last().click();
      await tab.waitForLoadState();
      for (const violation of await seriousViolations(tab)) note(violation);
    }
    await org.put("/admin/spaces/help/manager", { managedBy: "foyer" });
    await check("/admin/spaces/help");
    await tab.getByLabel("Role of Everyone").selectOption("reader");
    await press("Review changes");
    await check("/admin/people/eve");
    await press("Erase");
    await check("/admin/keys");
    await press("New key");
    await tab.locator('input[name="name"]').fill("Reports");
    await tab.getByRole("checkbox").first().check();
    await press("Create");
    await tab.getByText(/foyer_key_/).waitFor({ state: "attached" });

    const { url: link } = await org.as("dee").post("/admin/sign-in-links", { user: "eve" });
    await check(link.slice(link.indexOf("/sign-in/link")));
    await tab.context().clearCookies();
    for (const path of ["/questions", `/questions/${question}`]) await check(path);
    expect(tab.url()).toBe(`${foyer.url}/o/${org.id}/questions/${question}`);
    expect(faults).toEqual([]);
  },
);
