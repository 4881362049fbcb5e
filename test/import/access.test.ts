import { describe, expect, test } from "vitest";
import { GRANTS, GROUPS, PEOPLE } from "../../src/import/access/kinds.ts";
import { importFile } from "../../src/import/import-file.ts";
import { type ImportKind, PAGES } from "../../src/import/kinds.ts";
import type { Org } from "../support/client.ts";
import { useFoyer } from "../support/foyer.ts";
import { runFoyer } from "../support/program.ts";
import { group, page, range, space, user } from "../support/records.ts";
import { clock, read, saved } from "./files.ts";

describe("reading", () => {
  test("flags, members and subjects are read as people write them", async () => {
    expect((await read(PEOPLE, "ID;Name;E-Mail;Is Admin;guest;active\n7;Zoë;;WAHR;No;\n")).bodies).toEqual([
      { kind: "user", id: "7", name: "Zoë", admin: true, guest: false },
    ]);
    const members = ["user:9007199254740993", "group:it"];
    for (const content of [
      "Group ID,Member\neng,9007199254740993; Group: it",
      '{"id":"eng","members":[9007199254740993,"group:it"]}',
    ]) {
      expect((await read(GROUPS, content)).bodies).toEqual([{ group: "eng", members }]);
    }
    expect((await read(GRANTS, "space,subject,role\ns,Everyone,Reader")).bodies).toEqual([
      { space: "s", subject: "everyone", role: "reader" },
    ]);
  });

  test.each<[ImportKind, string, string]>([
    [PEOPLE, "id,name,guest\na,A,maybe", 'line 2, column guest: "maybe" must be yes or no'],
    [PEOPLE, "id,name,Status\na,A,left", '"Status" may say who is a guest or has left'],
    [PEOPLE, "id,name,active\na,A,no\na,A,yes", "line 3, column active: true contradicts false on line 2"],
    [GROUPS, 'group,members\ng,"4,711"', "could be one number or several ids"],
    [GROUPS, "group,members\ng,ann; 8.07887E+18", "a spreadsheet reformatted"],
    [GROUPS, "group,members\ng,1\nTotal,1", "line 3: looks like a row of totals"],
    [GROUPS, "group,members\ng,1\nEnd of report", "line 3: has neither a name nor members"],
    [GROUPS, "group,members\ng,everyone", "must be user:ID or group:ID"],
    [GROUPS, "group,member,remove\ng,ann,yes\ng,user:ann,", "line 3, column remove: false contradicts true"],
    [GROUPS, "group,member,member type\ng,it,group", '"member type" may say who belongs'],
    [GRANTS, "space,subject,role\ns,hr,reader", '"hr" must be user:ID, group:ID'],
    [GRANTS, "space,subject,role\ns,user:a; user:b,none", "holds several subjects"],
    [GRANTS, "space,subject,role\ns,everyone,", "line 2, column role: needs a value"],
    [GRANTS, "space,subject,role,Deny\ns,everyone,reader,yes", '"Deny" may limit a grant'],
    [GRANTS, "space,subject,role\ns,user:a,none\ns,user:a,admin", '"admin" contradicts "none" on line 2'],
    [PAGES, "id,title,space,author,url,is_draft\np,T,s,a,/p,yes", "looks like a restriction"],
  ])("what could open or close something by accident is refused: %#", async (kind, content, cause) => {
    await expect(read(kind, content)).rejects.toThrow(cause);
  });
});

describe("importing", () => {
  const foyer = useFoyer();
  const progress = { update() {}, notice() {} };
  const envOf = (org: Org) => ({ FOYER_URL: foyer.url, FOYER_API_KEY: org.apiKey });
  const run = (org: Org, kind: ImportKind, ...lines: string[]) =>
    importFile(saved(lines.join("\n")), kind, {}, { clock, env: envOf(org), progress });
  const PLAN = page("plan", { space: "plans" });

  async function readers(org: Org) {
    const people = ["ann", "bob", "cy"];
    const homes = await Promise.all(people.map((person) => org.as(person).home()));
    return people.filter((_, index) => homes[index]?.includes("plan"));
  }

  test("three files give a new person a page, once, and a full sync leaves them", async () => {
    const org = await foyer.organisation(PLAN);
    const grants = saved("space,subject,role\nplans,group:eng,reader");
    await run(org, PEOPLE, "id,name", "di,Di");
    await run(org, GROUPS, "group,members", "eng,group:it", "it,di");
    expect((await runFoyer(["import", "grants", grants, "--dry-run"], envOf(org))).stdout).toContain(
      "Nothing was sent",
    );
    expect(await org.as("di").home()).toEqual([]);
    expect((await runFoyer(["import", "grants", grants], envOf(org))).stdout).toBe(
      "Imported 1 grant. New or changed spaces: 1.",
    );
    expect(await org.as("di").home()).toEqual(["plan"]);

    expect(await run(org, GRANTS, "space,subject,role", "plans,group:eng,reader")).toContain("spaces: 0.");
    expect(await run(org, GROUPS, "group,members", "it,di")).toContain("groups: 0.");
    const { id } = await org.post("/sync/full", {});
    const missing = (kind: string) => org.all(`/sync/full/${id}/missing?kind=${kind}`);
    expect([await missing("group"), await missing("space")]).toEqual([[], [{ id: "open" }]]);
    expect(await missing("user")).not.toContainEqual({ id: "di" });
  });

  test("only what a row names changes, also across batches", async () => {
    const org = await foyer.organisation(
      PLAN,
      group("eng", ["user:ann"]),
      space("plans", ["group:eng"]),
      user("di", { active: false }),
    );
    await run(org, GROUPS, "group,member", "eng,bob", ...range(5000, "eng,person-"));
    await run(org, GRANTS, "space,subject,role", "plans,user:cy,reader");
    await run(org, PEOPLE, "id,name,active", "di,Diana,");
    expect(await readers(org)).toEqual(["ann", "bob", "cy"]);
    expect(await org.get("/admin/users/di")).toMatchObject({ name: "Diana", active: false });
    expect((await org.get("/admin/spaces/plans")).name).toBe("Space plans");

    await run(org, GROUPS, "group,member,remove", "eng,ann,yes");
    await run(org, GRANTS, "space,subject,role", "plans,user:cy,none");
    expect(await readers(org)).toEqual(["bob"]);
  });

  test("what is deleted or managed in Foyer is skipped and named", async () => {
    const org = await foyer.organisation(PLAN, group("old", []), space("plans", ["group:old", "group:eng"]));
    await org.delete("/groups/old");
    await org.delete("/users/cy");
    await org.put("/admin/spaces/plans/manager", { managedBy: "foyer" });
    expect(await run(org, GROUPS, "group,member", "old,ann", "eng,cy")).toContain(
      'Foyer: group "old", user "cy".',
    );
    expect(await run(org, GRANTS, "space,subject,role", "plans,everyone,reader")).toContain(
      'Foyer: space "plans".',
    );
    expect(await run(org, GRANTS, "space,subject,role", "plnas,everyone,none")).toContain(
      'Foyer: space "plnas".',
    );
    await org.sync(user("cy"));
    expect(await readers(org)).toEqual([]);
  });

  test("the service's refusal names the line, and stores nothing of the batch", async () => {
    const org = await foyer.organisation(PLAN);
    const opening = run(org, GRANTS, "space,subject,role", "plans,everyone,reader", "plans,public,reader");
    await expect(opening).rejects.toThrow("line 3: a grant to public needs");
    await expect(run(org, GROUPS, "group,member", "a,ann", "a,group:b", "b,group:a")).rejects.toThrow(
      "line 3, column members: groups must not contain themselves",
    );
    expect(await readers(org)).toEqual([]);
  });
});
