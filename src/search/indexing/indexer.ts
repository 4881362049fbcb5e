import { setImmediate } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { Acting } from "../../audit/actor.ts";
import { audit } from "../../audit/audit.ts";
import { announceItems, itemAnnouncementSchema } from "../../catalog/item-announcements.ts";
import { writeVersioned } from "../../catalog/versions.ts";
import { type Clock, DAY } from "../../platform/clock.ts";
import { chunksOf } from "../../platform/collections.ts";
import { allowLongPauses, type Db, upsertRows } from "../../platform/database/database.ts";
import { type ItemRef, idOf } from "../../platform/item-ref.ts";
import type { Log } from "../../platform/log.ts";
import { Problem } from "../../platform/problem.ts";
import { parseOrSetAside } from "../../platform/stream/rejects.ts";
import type { Delivery, Subscription } from "../../platform/stream/stream.ts";
import { type DocumentRow, isQuestion } from "../tables.ts";
import { NO_TERMS, termsOf } from "../terms.ts";
import { PostingChanges } from "./postings.ts";
import { readBodies, readSources, type Source } from "./sources.ts";
import { writeTraits } from "./trait-blocks.ts";
import { writeWords } from "./words.ts";

export const INDEXING: Subscription = { topic: "items", consumer: "search" };

const INDEX_TABLES = [
  "search_postings",
  "search_words",
  "search_keys",
  "search_traits",
  "search_spaces",
  "search_documents",
] as const;
const DOCUMENTS_PER_WRITE = 2000;
const BYTES_PER_WRITE = 8_000_000;
const DOCUMENTS_PER_TURN = 100;
/** Older questions come from an import or a rebuild, and would flood the moderators' queue. */
const CHECKED_AGE = 7 * DAY;

/** Up to 1.3. It moves in steps, so that most votes change nothing in the index. */
function boostOf({ present, accepted, closed, answers, best_score }: Source): number {
  if (!present) return 0;
  const votes = Math.min(Math.floor(Math.log2(1 + Math.max(best_score, 0))), 5);
  return (100 + (answers > 0 ? 10 : closed ? -10 : 0) + (accepted ? 10 : 0) + 2 * votes) / 100;
}

function hasNewText({ present, title, topics, content_stamp, indexed }: Source): boolean {
  if (!present || !indexed?.boost) return present;
  return (
    indexed.title !== title ||
    indexed.content_stamp !== content_stamp ||
    !isDeepStrictEqual(indexed.topics, topics)
  );
}

/** Runs a write under the lock of the organisation's index. An organisation that is gone is skipped. */
export async function writeIndex(
  db: Db,
  org: string,
  write: (transaction: Db, version: number) => Promise<number>,
): Promise<void> {
  await db
    .transaction()
    .execute(async (transaction) => {
      // Splitting megabytes of text into words may take longer than a transaction may usually stand idle.
      await allowLongPauses(transaction);
      await writeVersioned(transaction, org, "search", (version) => write(transaction, version));
    })
    .catch((error) => {
      if (!(error instanceof Problem && error.status === 404)) throw error;
    });
}

async function indexSources(
  transaction: Db,
  { org, version, now }: { org: string; version: number; now: number },
  sources: Source[],
): Promise<number> {
  const rewritten = sources.filter((source) => isQuestion(source.ref) && hasNewText(source));
  const bodies = await readBodies(
    transaction,
    org,
    rewritten.map(({ ref }) => idOf(ref)),
  );
  const { last } = await transaction
    .selectFrom("search_documents")
    .select((column) => column.fn.max<number | null>("number").as("last"))
    .where("org", "=", org)
    .executeTakeFirstOrThrow();
  let nextNumber = (last ?? -1) + 1;

  const postings = new PostingChanges();
  const rows: DocumentRow[] = [];
  for (const [position, source] of sources.entries()) {
    if (position % DOCUMENTS_PER_TURN === DOCUMENTS_PER_TURN - 1) await setImmediate();
    const { ref, present, indexed } = source;
    if (!present && !indexed) continue;
    const title = present ? source.title : "";
    const body = isQuestion(ref) ? (bodies.get(idOf(ref)) ?? "") : "";
    const { terms, impacts } = hasNewText(source)
      ? termsOf(title, body, source.topics)
      : (present && indexed) || NO_TERMS;
    const sameTerms = indexed?.terms === terms && indexed.impacts === impacts && indexed.title === title;
    const sameTitle = indexed?.title === title ? indexed : undefined;
    const isRecent = now - Date.parse(source.created_at) < CHECKED_AGE;
    const row: DocumentRow = {
      org,
      ref,
      number: indexed?.number ?? nextNumber++,
      version,
      space: source.space,
      topics: present ? source.topics : [],
      boost: boostOf(source),
      title,
      content_stamp: source.content_stamp,
      terms_version: sameTerms ? indexed.terms_version : version,
      terms,
      impacts,
      unchecked: sameTitle?.unchecked ?? (present && isQuestion(ref) && isRecent),
      meaning: sameTitle?.meaning ?? null,
      meaning_model: sameTitle?.meaning_model ?? null,
    };
    if (isDeepStrictEqual(row, { ...indexed, version })) continue;
    if (!sameTerms) postings.replace(row.number, indexed ?? NO_TERMS, row);
    rows.push(row);
  }
  await upsertRows(transaction, "search_documents", ["org", "ref"], rows);
  await postings.write(transaction, org);
  await writeWords(transaction, org, version, postings.counts);
  await writeTraits(transaction, org, rows);
  return rows.length;
}

/** Reads the items under the index's lock, so that two workers never write an older state over a newer one. */
async function indexItems(db: Db, org: string, refs: ItemRef[], now: number): Promise<void> {
  for (let left = refs; left.length > 0;) {
    const wanted = left;
    left = [];
    await writeIndex(db, org, async (transaction, version) => {
      const sources = await readSources(transaction, org, wanted);
      let bytes = 0;
      const fitting = sources.filter((source) => {
        if (bytes > BYTES_PER_WRITE) left.push(source.ref);
        else if (hasNewText(source)) bytes += source.bytes;
        return left.length === 0;
      });
      return indexSources(transaction, { org, version, now }, fitting);
    });
  }
}

export async function handleAnnouncements(
  services: { db: Db; log: Log; clock: Clock },
  batch: Delivery[],
): Promise<void> {
  const refsByOrg = new Map<string, Set<ItemRef>>();
  for (const { org, refs } of await parseOrSetAside(
    services,
    INDEXING.topic,
    itemAnnouncementSchema,
    batch,
  )) {
    for (const ref of refs)
      if (isQuestion(ref) || ref.startsWith("page:"))
        refsByOrg.getOrInsertComputed(org, () => new Set()).add(ref);
  }
  for (const [org, refs] of refsByOrg) {
    for (const chunk of chunksOf([...refs], DOCUMENTS_PER_WRITE))
      await indexItems(services.db, org, chunk, services.clock());
  }
}

/** Empties the index and announces every item again, newest first. */
export async function rebuildIndex(db: Db, by: Acting): Promise<void> {
  const { org } = by;
  await writeIndex(db, org, async (transaction) => {
    for (const table of INDEX_TABLES) await transaction.deleteFrom(table).where("org", "=", org).execute();
    const items = await transaction
      .selectFrom("items")
      .select("ref")
      .where("org", "=", org)
      .where("kind", "in", ["page", "question"])
      .where("status", "=", "current")
      .where("deleted", "=", false)
      .orderBy("created_at", "desc")
      .execute();
    await announceItems(
      transaction,
      org,
      items.map(({ ref }) => ref),
    );
    await audit(transaction, by, [{ action: "search.rebuilt" }]);
    return 1;
  });
}
