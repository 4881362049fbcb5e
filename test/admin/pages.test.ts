import { describe, expect, test } from "vitest";
import { flattenSettings } from "../../src/catalog/settings.ts";
import { CHROMIUM, seriousViolations, useBrowser } from "../support/browser.ts";
import { client } from "../support/client.ts";
import { useFoyer } from "../support/foyer.ts";
import { pagesAs } from "../support/pages.ts";
import { group, page, space, user } from "../support/records.ts";
import { BOSS, edit, grant, sees, takeOver } from "./support.ts";

const foyer = useFoyer();
const browser = useBrowser();

test("the settings page has a control for every setting", async () => {
  const org = await foyer.organisation(BOSS);
  const { text } = await (await pagesAs(foyer, org, "boss")).get("/admin/settings");
  const names = Object.keys(flattenSettings(await org.get("/admin/settings")));
  expect(names.filter((name) => !text.includes(`name="${name}"`))).toEqual(["ranking.excludedSpaces"]);
});

test("names and ids stay text on every page", async () => {
  const odd = '<b>"a/b?#%';
  const org = await foyer.organisation(
    BOSS,
    user(odd),
    group(odd, [`user:${odd}`]),
    space(odd, [`group:${odd}`, "everyone"]),
  );
  await org.sync(page(odd, { space: odd, restrictedTo: [`group:${odd}`, "everyone"] }));
  const boss = await pagesAs(foyer, org, "boss");
  const id = encodeURIComponent(odd);
  const lists = ["spaces", "groups", "people", "pages"].flatMap((list) => [
    `${list}?q=${id}`,
    `${list}/${id}`,
  ]);
  for (const path of [...lists, "audit", `access?user=${id}&page=${id}`]) {
    const { status, text } = await boss.get(`/admin/${path}`);
    expect([path, status, text.includes("&lt;b&gt;"), text.includes("<b>")]).toEqual([
      path,
      200,
      true,
      false,
    ]);
  }
});

describe.skipIf(!CHROMIUM)("in a browser without JavaScript", () => {
  async function open(org, path: string, person = "boss") {
    const tab = await browser.tabAs(foyer, org, person, path, { javaScriptEnabled: false });
    const press = (name: string | RegExp) => tab.getByRole("button", { name, exact: true }).last().click();
    async function pick(label: string, words: string, choice: RegExp) {
      await tab.getByLabel(label).fill(words);
      await tab.getByLabel(label).press("Enter");
      await press(choice);
    }
    return { tab, press, pick, text: () => tab.locator("main").innerText() };
  }

  test("an admin takes a space over, sees the effect of new grants, and is warned of another's edit", async () => {
    const org = await foyer.organisation(
      BOSS,
      group("team", ["user:bob", "user:cy"]),
      space("s", ["user:ann"]),
      page("p", { space: "s" }),
    );
    const { tab, press, pick, text } = await open(org, "/admin/spaces/s");
    await press("Take over");
    await press("Take over");
    await tab.getByLabel("Role of Name of ann").selectOption("none");
    await pick("Add a person, a group or everyone", "team", /Group team/);
    await press("Review changes");
    await tab.getByText("Review your changes").waitFor();
    expect(await text()).toMatch(/2\s+people gain access.*1\s+person loses access/s);
    expect(await sees(org, "bob", "p")).toBe(false);

    await edit(org, "spaces/s", { grants: [grant("user:ann"), grant("user:author")] });
    await press("Save grants");
    await tab.getByText("Someone else changed this space").waitFor();
    expect(await text()).toMatch(/2\s+people lose access/);
    await press("Save grants");
    await tab.getByText("Saved.").waitFor();
    expect([await sees(org, "bob", "p"), await sees(org, "ann", "p")]).toEqual([true, false]);
  });

  test("a space admin restricts a page and asks why someone cannot see it", async () => {
    const org = await foyer.organisation(
      space("s", ["user:ann", "user:bob"], "admin"),
      page("p", { space: "s" }),
    );
    const { tab, press, pick, text } = await open(org, "/admin/pages/p", "ann");
    await pick("Add a person or a group", "ann", /Name of ann/);
    await press("Save restriction");
    await tab.getByText("Saved.").waitFor();
    await tab.getByRole("link", { name: "Check access" }).last().click();
    await pick("Person: name or id", "bob", /Name of bob/);
    await tab.getByText("cannot see this page").waitFor();
    expect(await text()).toContain("Restricted in Foyer to: Name of ann");
  });

  test("an admin makes a group and a key", async () => {
    const org = await foyer.organisation(BOSS);
    const { tab, press, pick } = await open(org, "/admin/groups");
    await press("New group");
    await tab.getByRole("dialog").getByLabel("Name").fill("Auditors");
    await press("Create");
    await pick("A person or a group", "cy", /Name of cy/);
    await tab.getByRole("link", { name: "API keys" }).click();
    expect((await org.get("/admin/groups?member=user:cy")).items).toMatchObject([{ name: "Auditors" }]);

    await press("New key");
    await tab.getByRole("dialog").getByLabel(/^Name/).fill("Tracker");
    await tab.getByLabel(/^Events/).check();
    await press("Create");
    const key = client(foyer.url, await tab.locator(".secret").innerText());
    expect((await key.send("POST", "/events", { events: [] })).status).toBe(202);
  });

  test("saving a form that has been open a while undoes nobody else's change", async () => {
    const org = await foyer.organisation(BOSS);
    const { tab, press, pick } = await open(org, "/admin/settings");
    await org.patch("/admin/settings", { ranking: { likeWeight: 9 } });
    await tab.locator('[name="ranking.halfLifeHours"]').fill("12.5");
    await press("Save Ranking");
    await pick("Exclude a space", "open", /Space open/);
    await tab.getByText("Include again").waitFor();
    expect((await org.get("/admin/settings")).ranking).toMatchObject({
      halfLifeHours: 12.5,
      likeWeight: 9,
      excludedSpaces: ["open"],
    });

    await takeOver(org, "users/ann");
    const person = await open(org, "/admin/people/ann");
    await org.patch("/admin/users/ann", { active: false });
    await person.press("Save");
    await person.tab.getByText("someone else changed this person").waitFor();
    expect(await org.get("/admin/users/ann")).toMatchObject({ active: false });
  });
});

test.skipIf(!CHROMIUM)("with JavaScript, choices appear while typing", async () => {
  const org = await foyer.organisation(BOSS);
  const tab = await browser.tabAs(foyer, org, "boss", "/admin/access");
  await tab.getByLabel("Person: name or id").fill("bob");
  await tab.getByRole("button", { name: /Name of bob/ }).click();
  await tab.waitForURL(/user=bob/);
  expect(await tab.locator(".chosen").innerText()).toContain("Name of bob");
});

test.skipIf(!CHROMIUM)("the pages fit a phone and have no serious fault of accessibility", async () => {
  const org = await foyer.organisation(BOSS, page("p", { restrictedTo: ["user:boss"] }));
  await takeOver(org, "spaces/open");
  const tab = await browser.tabAs(foyer, org, "boss", "/admin", { viewport: { width: 360, height: 700 } });
  for (const path of ["spaces/open", "access?user=ann&page=p", "settings", "audit?action=space"]) {
    await tab.goto(`${foyer.url}/o/${org.id}/admin/${path}`);
    expect([path, await tab.evaluate("document.documentElement.scrollWidth")]).toEqual([path, 360]);
    expect(await seriousViolations(tab)).toEqual([]);
  }
});
