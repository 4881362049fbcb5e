import ky, { type KyInstance } from "ky";
import { asOperator } from "../audit/actor.ts";
import { createOrganisation, findOrganisation } from "../catalog/organisations.ts";
import type { Credentials } from "../identity/credentials.ts";
import { createKey, listKeys, revokeKey } from "../identity/keys.ts";
import { repeat, type Stop } from "../platform/background.ts";
import { type Clock, DAY, MINUTE, SECOND } from "../platform/clock.ts";
import { chunksOf } from "../platform/collections.ts";
import type { Db } from "../platform/database/database.ts";
import { MAX_BATCH } from "../platform/fields.ts";
import { API } from "../platform/http/route.ts";
import { readNote, writeNote } from "../platform/installation.ts";
import type { Log } from "../platform/log.ts";
import { orgPath } from "../web/paths.ts";
import { type DemoEvent, earlierReads, history, visits } from "./activity.ts";
import { COMPANY } from "./company.ts";
import { seedFeeds } from "./feeds.ts";
import { seedQuestions } from "./questions.ts";
import { wikiRecords } from "./wiki.ts";

const HISTORY = 28 * DAY;
const LIVE_EVERY = 3 * SECOND;
const KEY_NAME = "Demo wiki";

interface Services {
  db: Db;
  credentials: Credentials;
  clock: Clock;
  log: Log;
}

/** A secret cannot be read back, so each start replaces the key of the one before. */
async function renewKey({ db, credentials }: Services): Promise<string> {
  const org =
    (await findOrganisation(db, COMPANY.id))?.org ??
    (await db
      .transaction()
      .execute((transaction) => createOrganisation(transaction, COMPANY.id, COMPANY.name)));
  const by = asOperator(org);
  for (const { id, name } of await listKeys(db, org)) if (name === KEY_NAME) await revokeKey(db, by, id);
  const { secret } = await db
    .transaction()
    .execute((transaction) => createKey(credentials, transaction, by, { name: KEY_NAME, scopes: ["full"] }));
  return secret;
}

async function recall(db: Db, name: string): Promise<number | undefined> {
  const noted = await readNote(db, name);
  return noted === undefined ? undefined : Number(noted);
}

const note = (db: Db, name: string, time: number): Promise<void> => writeNote(db, name, String(time));

/** Plays the company's wiki against the running service, through the API as a real one would. */
export async function startDemo(services: Services, url: string): Promise<{ apiKey: string; stop: Stop }> {
  const { db, clock, log } = services;
  const apiKey = await renewKey(services);
  const api: KyInstance = ky.create({
    prefix: url + API,
    headers: { authorization: `Bearer ${apiKey}` },
    timeout: 3 * MINUTE,
  });

  async function report(events: DemoEvent[]): Promise<void> {
    for (const chunk of chunksOf(events, MAX_BATCH))
      await api.post("events", { json: { events: chunk } }).json();
    await note(db, "demo active at", clock());
  }

  const now = clock();
  const foundedAt = (await recall(db, "demo founded at")) ?? now;
  await note(db, "demo founded at", foundedAt);
  // On every start, because the pages' addresses hold the port.
  const records = wikiRecords(foundedAt, (page) => url + orgPath(COMPANY.id, "/wiki", { page }));
  await api.post("sync", { json: { records } }).json();
  if (!(await recall(db, "demo asked at"))) {
    await seedQuestions(api, foundedAt);
    await seedFeeds(api);
    await note(db, "demo asked at", now);
  }
  const since = Math.max((await recall(db, "demo active at")) ?? 0, now - HISTORY);
  await report([...earlierReads(foundedAt), ...history(foundedAt, since, now)]);
  await api.post("admin/refresh").json();

  const stop = repeat({ name: "The demo's activity", pauseMs: LIVE_EVERY, log }, () =>
    report(visits(1, foundedAt, clock(), LIVE_EVERY)),
  );
  return { apiKey, stop };
}
