import assert from "node:assert";
import pg from "pg";
import { hashOf, newSecret } from "../../src/identity/secrets.ts";
import { HOUR } from "../../src/platform/clock.ts";
import { readConfig } from "../../src/platform/config.ts";
import { sessionCookie } from "../../src/web/cookies.ts";
import { whileRepeating } from "./background.ts";
import { type Load, runWrk } from "./wrk.ts";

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

/** The HTML home page of everyone in turn. */
export async function prepareHtmlLoad(
  { url, variables }: { url: string; variables: Record<string, string> },
  orgId: string,
  people: string[],
): Promise<() => Promise<Load>> {
  const path = `/o/${orgId}/`;
  const requests = (await signIn(variables, orgId, people)).map((cookie) => ({ path, cookie }));

  // wrk takes a redirect to the sign-in page for a success.
  async function checkPage(turn: number): Promise<void> {
    const cookie = requests[(turn * 37) % requests.length]?.cookie ?? "";
    const page = await (await fetch(url + path, { headers: { cookie } })).text();
    assert.equal(page.match(/name="hide"/g)?.length, 20);
    assert.match(page, /You follow topic-/);
    assert.doesNotMatch(page, /notice warning/);
  }

  return () => whileRepeating(2, checkPage, () => runWrk(url, requests));
}
