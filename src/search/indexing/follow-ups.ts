import { setTimeout } from "node:timers/promises";
import { sql } from "kysely";
import type { InOrganisation } from "../../permissions/permissions.ts";
import { type Db, jsonb } from "../../platform/database/database.ts";
import { type ItemRef, idOf } from "../../platform/item-ref.ts";
import { unavailable } from "../../platform/problem.ts";
import { findMatches } from "../duplicates/similar.ts";
import { decodeMeaning, encodeMeaning } from "../meaning/meanings.ts";
import type { Model } from "../meaning/model.ts";
import type { Scope } from "../reading/scope.ts";
import type { Search } from "../search.ts";
import type { DocumentRow } from "../tables.ts";
import { writeIndex } from "./indexer.ts";

// These steps come after indexing, and apart from it, so that neither delays search.

type Pending = Pick<DocumentRow, "org" | "ref" | "title" | "space" | "meaning">;

const BATCH = 100;
/** Some of the best matches are later questions, and each of those is paired when its own turn comes. */
const MATCHES = 5;
const WITHOUT_MEANING = sql<boolean>`meaning is null and boost > 0 and ref like 'question:%'`;
const UNCHECKED = sql<boolean>`unchecked`;

/** A batch of each organisation that has any, so that a large import starves nobody. */
async function readPending(db: Db, condition: typeof UNCHECKED): Promise<Map<string, Pending[]>> {
  const { rows } = await sql<Pending>`
    with recursive waiting as (
      select min(org) as org from search_documents where ${condition}
      union all
      select (select min(org) from search_documents where ${condition} and org > waiting.org) from waiting where org is not null
    )
    select pending.* from waiting, lateral (
      select org, ref, title, space, meaning from search_documents
      where org = waiting.org and ${condition} order by number limit ${BATCH}
    ) as pending`.execute(db);
  return Map.groupBy(rows, ({ org }) => org);
}

/** A title that changed meanwhile stays pending. */
async function settle(db: Db, org: string, done: Pending[], changes: ReturnType<typeof sql>): Promise<void> {
  const byRef = Object.fromEntries(done.map(({ ref, title, meaning }) => [ref, { title, meaning }]));
  await sql`
    update search_documents set ${changes} from (select ${jsonb(byRef)} as by_ref) as done
    where org = ${org} and ref = any(${Object.keys(byRef)}::text[]) and title = by_ref -> ref ->> 'title'`.execute(
    db,
  );
}

async function embed(db: Db, model: Model, org: string, questions: Pending[]): Promise<void> {
  // One by one, so that someone who is typing waits for one title at most.
  for (const question of questions) question.meaning = encodeMeaning(await model.embed(question.title));
  await writeIndex(db, org, async (transaction, version) => {
    const changes = sql`meaning = by_ref -> ref ->> 'meaning', meaning_model = ${model.name}, version = ${version}`;
    await settle(transaction, org, questions, changes);
    return questions.length;
  });
}

/** Only questions of one space can be merged, and whoever sees one of them sees the other. */
function scopeOfSpace(organisation: InOrganisation, space: string): Scope {
  const { resident, versions } = organisation;
  return {
    organisation,
    kind: "question",
    space,
    mayRead: () => true,
    async forEach(documents, take) {
      const nodes = await resident.items.load(
        documents.map(({ ref }) => ref),
        versions,
      );
      documents.every((document, place) => !nodes[place]?.item || take(nodes[place].item, document));
    },
  };
}

async function queueDuplicates(search: Search, org: string, questions: Pending[]): Promise<void> {
  const organisation = await search.permissions.enter(org);
  if (!organisation) return;
  await organisation.resident.access.catchUp(organisation.versions.access);
  const found = await Promise.all(
    questions.map(async ({ ref, title, space, meaning }) => {
      const asked = { title, count: MATCHES, isWanted: (other: { ref: ItemRef }) => other.ref !== ref };
      const matches = await findMatches(search, scopeOfSpace(organisation, space), {
        ...asked,
        meaning: meaning ? decodeMeaning(meaning) : undefined,
      });
      return matches
        .filter(({ band }) => band !== "new")
        .map(({ item, similarity }) => ({ ref, other: item.ref, space, similarity }));
    }),
  );
  await writeIndex(search.db, org, async (transaction) => {
    await replacePairs(transaction, org, questions, found.flat());
    await settle(transaction, org, questions, sql`unchecked = false`);
    return 0;
  });
}

/** Pairs each question with the most similar earlier one. A new title withdraws the pair of the old one. */
async function replacePairs(
  transaction: Db,
  org: string,
  questions: Pending[],
  matches: { ref: ItemRef; other: ItemRef; space: string; similarity: number }[],
): Promise<void> {
  await sql`
    delete from duplicate_pairs
    where org = ${org} and question = any(${questions.map(({ ref }) => idOf(ref))}::text[]) and not dismissed
      and (select merged_into from questions where org = ${org} and id = question) is null`.execute(
    transaction,
  );
  const age = (column: string) =>
    sql`(select row(created_at, ref) from items where org = ${org} and items.ref = ${sql.ref(column)})`;
  await sql`
    insert into duplicate_pairs (org, question, original, space, similarity)
    select distinct on (match.ref) ${org}, substr(match.ref, 10), substr(other, 10), space, similarity
    from jsonb_to_recordset(${jsonb(matches)}) as match (ref text, other text, space text, similarity float8)
    where ${age("match.other")} < ${age("match.ref")}
    order by match.ref, similarity desc, other
    on conflict do nothing`.execute(transaction);
}

/** Gives new titles their vectors, and then compares them with earlier questions. */
export async function followUp(search: Search, stopped: AbortSignal): Promise<void> {
  const { db, model } = search;
  for (let isBusy = true; isBusy && !stopped.aborted;) {
    const toEmbed = model ? await readPending(db, WITHOUT_MEANING) : new Map<string, Pending[]>();
    for (const [org, questions] of toEmbed) if (model) await embed(db, model, org, questions);
    const toCheck = await readPending(db, UNCHECKED);
    for (const [org, questions] of toCheck)
      if (!toEmbed.has(org)) await queueDuplicates(search, org, questions);
    isBusy = toEmbed.size + toCheck.size > 0;
  }
}

/** Vectors of different models cannot be compared. */
export async function forgetOtherModels(db: Db, model: Model): Promise<void> {
  await db
    .updateTable("search_documents")
    .set({ meaning: null, meaning_model: null })
    .where("meaning_model", "<>", model.name)
    .execute();
}

/** Resolves once the follow-ups of all that is indexed now are done. */
export async function waitForFollowUps(
  { db, model }: Search,
  org: string,
  signal: AbortSignal,
): Promise<void> {
  for (const condition of model ? [WITHOUT_MEANING, UNCHECKED] : [UNCHECKED]) {
    const pending = db.selectFrom("search_documents").where("org", "=", org).where(condition);
    const { last } = await pending
      .select((column) => column.fn.max<number | null>("number").as("last"))
      .executeTakeFirstOrThrow();
    while (
      last !== null &&
      (await pending.select("ref").where("number", "<=", last).limit(1).executeTakeFirst())
    ) {
      if (signal.aborted) throw unavailable("worker");
      await setTimeout(20);
    }
  }
}
