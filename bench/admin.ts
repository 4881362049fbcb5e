import assert from "node:assert";
import { newOrganisation, type Org } from "../test/support/client.ts";
import { freshEnvironment } from "../test/support/environment.ts";
import { startFoyer } from "../test/support/program.ts";
import { group, user } from "../test/support/records.ts";
import { Company } from "./support/company.ts";
import { report, secondsFor } from "./support/report.ts";
import { median } from "./support/wrk.ts";

const ROUNDS = 5;
const QUICK_MS = 500;

export async function createAdministered(org: Org): Promise<void> {
  const company = new Company({ people: 50_000, spaces: 5000, pages: 1_000_000 });
  await company.createIn(org);
  await org.sync(
    user("person-0", { admin: true }),
    group(
      "staff",
      company.people.map((id) => `user:${id}`),
    ),
  );
  await org.put("/admin/spaces/space-1/manager", { managedBy: "foyer" });
  await org.refresh();
}

export async function timeAdministration(org: Org): Promise<void> {
  const admin = org.as("person-0");
  const staff = [{ subject: "group:staff", role: "reader" }];
  const reads = [
    "users",
    "users?q=nobody",
    "spaces",
    "spaces?grantedTo=group:team-7",
    "groups?q=staff",
    "groups/staff/members",
    "subjects?q=person",
    "pages",
    "pages?q=runbook",
    "pages?q=424242",
    "pages/page-999999/access?user=person-49999",
    "audit",
    "audit?action=key",
    "audit?target=person-7",
  ];
  const calls: Record<string, (round: number) => Promise<unknown>> = {
    ...Object.fromEntries(reads.map((path) => [path, () => admin.get(`/admin/${path}`)])),
    async "previewing a grant to 50,000 people"() {
      const { gain } = await admin.post("/admin/spaces/space-1/impact", { grants: staff });
      assert(gain.count > 49_000);
    },
    async "saving a grant"(round) {
      const { revision } = await admin.get("/admin/spaces/space-1");
      await admin.patch("/admin/spaces/space-1", {
        revision,
        grants: [{ subject: `group:team-${round}`, role: "reader" }],
      });
    },
  };
  for (const [name, call] of Object.entries(calls)) {
    const seconds: number[] = [];
    for (let round = 0; round < ROUNDS; round++) seconds.push(await secondsFor(() => call(round)));
    report(name, 1000 * median(seconds), { under: QUICK_MS }, " ms");
  }
  let lines = 0;
  const exporting = await secondsFor(async () => {
    lines = (await admin.get("/admin/audit/export")).split("\r\n").length - 2;
  });
  console.log(`  ${lines} audit entries exported in ${exporting.toFixed(1)} s`);
}

/** The admin calls in an organisation of 50,000 people, 5,000 spaces and 1,000,000 pages. */
export async function benchAdmin(): Promise<void> {
  const { variables, remove } = await freshEnvironment();
  const foyer = await startFoyer(["serve"], variables);
  try {
    const org = await newOrganisation(foyer.url);
    await createAdministered(org);
    await timeAdministration(org);
  } finally {
    await foyer.stop();
    await remove();
  }
}
