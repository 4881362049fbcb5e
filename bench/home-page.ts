import assert from "node:assert";
import pg from "pg";
import { hashOf, newSecret } from "../src/identity/secrets.ts";
import { HOUR } from "../src/platform/clock.ts";
import { readConfig } from "../src/platform/config.ts";
import { sessionCookie } from "../src/web/cookies.ts";
import { newOrganisation } from "../test/support/client.ts";
import { whileRepeating } from "./support/background.ts";
import { Company, STANDARD } from "./support/company.ts";
import { prepareHomeLoad } from "./support/home-load.ts";
import { startInstallation } from "./support/processes.ts";
import { report } from "./support/report.ts";
import { runWrk, sideBySide } from "./support/wrk.ts";

const READS_EACH = 1800;

/** Sessions are stored directly, because one address may not sign in this many people quickly. */
async function signIn(variables: Record<string, string>, orgId: string, people: string[]): Promise<string[]> {
  const secrets = people.map(() => newSecret("session"));
  const db = new pg.Client(variables.DATABASE_URL);
  await db.connect();
  await db.query(
    `insert into credentials (hash, org, kind, scope, person, created_at)
     select unnest($1::text[]), org, 'session', 'full', unnest($2::text[]), now() from organisations`,
    [secrets.map(hashOf), people],
  );
  await db.end();
  const cookie = sessionCookie(readConfig(variables));
  return secrets.map(
    (secret) =>
      cookie.set(new Response(), orgId, secret, HOUR).headers.get("set-cookie")?.split(";")[0] as string,
  );
}

/** The home page in HTML against the same page in JSON. */
export async function benchHomePage(): Promise<void> {
  const company = new Company(STANDARD);
  const foyer = await startInstallation("servers");
  try {
    const org = await newOrganisation(foyer.url);
    await company.createIn(org);
    await company.reportReads(org, () => READS_EACH);
    await org.refresh();
    const json = await prepareHomeLoad(foyer.url, org, company.people);
    const path = `/o/${org.id}/`;
    const requests = (await signIn(foyer.variables, org.id, company.people)).map((cookie) => ({
      path,
      cookie,
    }));

    // wrk takes a redirect to the sign-in page for a success.
    async function checkPage(turn: number): Promise<void> {
      const cookie = requests[(turn * 37) % requests.length]?.cookie ?? "";
      const page = await (await fetch(foyer.url + path, { headers: { cookie } })).text();
      assert.equal(page.match(/name="hide"/g)?.length, 20);
      assert.doesNotMatch(page, /notice warning/);
    }

    const loads = await sideBySide({
      json: json.run,
      html: () => whileRepeating(2, checkPage, () => runWrk(foyer.url, requests)),
    });
    report(
      "the HTML home page against its JSON",
      (100 * loads.html.perSecond) / loads.json.perSecond,
      { atLeast: 50 },
      "%",
    );
  } finally {
    await foyer.stop();
  }
}
