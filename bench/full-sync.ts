import assert from "node:assert";
import { newOrganisation, type Org } from "../test/support/client.ts";
import { page } from "../test/support/records.ts";
import { startInstallation } from "./support/processes.ts";
import { secondsFor } from "./support/report.ts";

const PAGES = 1_000_000;
const BATCH = 5000;

async function timed(what: string, work: () => Promise<unknown>): Promise<void> {
  console.log(`  ${what}: ${(await secondsFor(work)).toFixed(1)} s`);
}

async function sendPages(org: Org, isKept: (index: number) => boolean): Promise<void> {
  for (let start = 0; start < PAGES; start += BATCH) {
    const indexes = Array.from({ length: BATCH }, (_, offset) => start + offset).filter(isKept);
    await org.sync(indexes.map((index) => page(`page-${index}`)));
  }
}

/** A wiki of a million pages loses every twentieth, and is synced in full. */
export async function benchFullSync(): Promise<void> {
  const foyer = await startInstallation("servers");
  try {
    const org = await newOrganisation(foyer.url);
    await timed(`${PAGES} new pages sent`, () => sendPages(org, () => true));
    let path = "";
    await timed("full sync started", async () => {
      path = `/sync/full/${(await org.post("/sync/full", {})).id}`;
    });
    await timed("19 in 20 sent again, unchanged", () => sendPages(org, (index) => index % 20 !== 0));
    await timed("the rest removed", async () => {
      assert.equal((await org.post(`${path}/finish`, {})).removed.page, PAGES / 20);
    });
  } finally {
    await foyer.stop();
  }
}
