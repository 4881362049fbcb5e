import assert from "node:assert";
import { COUNTING, insertEvents } from "../src/aggregate/event-consumer.ts";
import { fingerprintOf, mayHold } from "../src/home/bloom.ts";
import { sliceAt } from "../src/home/history-slices.ts";
import type { EventType, StreamedEvent } from "../src/ingest/events.ts";
import { HOUR } from "../src/platform/clock.ts";
import { chunksOf } from "../src/platform/collections.ts";
import { readConfig } from "../src/platform/config.ts";
import { idOf, itemRef } from "../src/platform/item-ref.ts";
import { createLog } from "../src/platform/log.ts";
import { openStores, type Stores } from "../src/platform/stores.ts";
import { waitForConsumer } from "../src/platform/stream/catch-up.ts";
import { newOrganisation } from "../test/support/client.ts";
import { event } from "../test/support/records.ts";
import { inParallel } from "./support/background.ts";
import { Company, STANDARD, seededRandom } from "./support/company.ts";
import { startInstallation } from "./support/processes.ts";
import { report, secondsFor } from "./support/report.ts";
import { median } from "./support/wrk.ts";

const EVENTS = 1_000_000;
const ROUNDS = 3;
/** The batch size that ClickHouse recommends for a bulk load. */
const DIRECT_BATCH = 100_000;

function makeEvents(company: Company): StreamedEvent[] {
  const random = seededRandom(7);
  const start = Date.now() - HOUR;
  return Array.from({ length: EVENTS }, (_, index) => {
    const kind = random();
    const type: EventType = kind < 0.9 ? "view" : kind < 0.97 ? "like" : "comment";
    const page = itemRef("page", `page-${Math.floor(company.size.pages * random() ** 3)}`);
    const person = company.people[Math.floor(random() * company.size.people)] as string;
    return [type, page, person, (start + index * 3) * 1000, ""];
  });
}

async function assertCounted(
  { db, warehouse, cache }: Stores,
  id: string,
  events: StreamedEvent[],
): Promise<void> {
  const { org } = await db
    .selectFrom("organisations")
    .select("org")
    .where("id", "=", id)
    .executeTakeFirstOrThrow();
  const counts = await warehouse.select("SELECT count() AS n FROM events FINAL WHERE org = {org:String}", {
    org,
  });
  assert.deepEqual(counts, [{ n: EVENTS }]);
  for (const [type, item, person] of events.filter((_, index) => index % 500 === 499)) {
    const [filter] = await cache.get([sliceAt(org, person, Date.now()).key]);
    assert(
      type !== "view" || (filter && mayHold(filter, fingerprintOf(item))),
      "a view is not in the read history",
    );
  }
}

export async function benchIngest(): Promise<void> {
  const company = new Company(STANDARD);
  const events = makeEvents(company);
  const bodies = [...chunksOf(events, 5000)].map((batch) =>
    JSON.stringify({
      events: batch.map(([type, item, person, micros]) => event(type, idOf(item), person, micros / 1000)),
    }),
  );
  const views = events.filter(([type]) => type === "view");
  const pairs = new Set(views.map(([, item, person]) => item + person)).size;
  console.log(`  ${Math.round((100 * pairs) / views.length)}% of the views are new person-page pairs`);

  const foyer = await startInstallation("servers");
  const stores = await openStores(readConfig(foyer.variables), createLog("error"));
  try {
    const rates = { direct: [] as number[], pipeline: [] as number[] };
    for (let round = 0; round < ROUNDS; round++) {
      const direct = await secondsFor(() =>
        inParallel(2, chunksOf(events, DIRECT_BATCH), (batch) =>
          insertEvents(stores.warehouse, [{ org: `direct-00000${round}`, events: batch }]),
        ),
      );
      const org = await newOrganisation(foyer.url);
      await company.createIn(org);
      await org.refresh();
      const pipeline = await secondsFor(async () => {
        await inParallel(4, bodies, (body) => org.post("/events", body));
        await waitForConsumer(stores.stream, COUNTING, AbortSignal.timeout(HOUR));
      });
      await assertCounted(stores, org.id, events);
      await org.refresh();
      rates.direct.push(EVENTS / direct);
      rates.pipeline.push(EVENTS / pipeline);
    }
    for (const [name, all] of Object.entries(rates)) {
      console.log(`  ${name}: ${Math.round(median(all))} events/s (${all.map(Math.round).join(" ")})`);
    }
    report(
      "events against direct inserts",
      (100 * median(rates.pipeline)) / median(rates.direct),
      { atLeast: 25 },
      "%",
    );
  } finally {
    await stores.close();
    await foyer.stop();
  }
}
