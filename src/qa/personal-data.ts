import { sql } from "kysely";
import type { Db } from "../platform/database/database.ts";
import type { DataSubject, PersonalData } from "../privacy/personal-data.ts";
import type { Qa } from "./qa.ts";
import { lockQuestions, markChanged } from "./question-rows.ts";
import { recount } from "./recount.ts";

const OWN_ROWS = ["voters", "reputation_ledger", "close_votes", "flags", "notifications"];
const MENTIONS = { qa_posts: "author", post_revisions: "editor", notifications: "actor" };

/** Returns the questions that changed. Votes become anonymous, so that good answers do not sink as people leave. */
async function erase(transaction: Db, { org, person }: DataSubject, now: Date): Promise<string[]> {
  const { rows } = await sql<{ question: string }>`
    select question from qa_posts where org = ${org} and author = ${person}
    union select question from votes where org = ${org} and person = ${person}
    union select substr(item, 10) from comments where org = ${org} and author = ${person} and post is not null
  `.execute(transaction);
  const questions = rows.map(({ question }) => question);
  await lockQuestions(transaction, org, questions);

  // Each vote gets a name of its own that nobody can have. As anonymous totals, an import would overwrite them.
  const { rows: votedOn } = await sql<{ id: string }>`
    update votes set person = chr(1) || gen_random_uuid()
    where org = ${org} and person = ${person} returning post as id`.execute(transaction);
  for (const table of OWN_ROWS) {
    await sql`delete from ${sql.id(table)} where org = ${org} and person = ${person}`.execute(transaction);
  }
  for (const [table, column] of Object.entries(MENTIONS)) {
    await sql`
      update ${sql.id(table)} set ${sql.id(column)} = null where org = ${org} and ${sql.id(column)} = ${person}
    `.execute(transaction);
  }
  const posts = votedOn.map(({ id }) => id);
  await recount(transaction, org, posts, now);
  await markChanged(transaction, org, questions);
  return questions;
}

/** Each section of the download: its table, the column that names the person, and what it shows. */
const SECTIONS = {
  questionsAndAnswers: ["qa_posts", "author", `id, question, body, deleted, created_at as "createdAt"`],
  // An edit's text is mostly someone else's, and may be hidden from the person by now.
  edits: ["post_revisions", "editor", `post, revision, created_at as "createdAt"`],
  votes: ["votes", "person", "post, dir"],
  closeVotes: ["close_votes", "person", "question, reason"],
  flags: ["flags", "person", `post, reason, created_at as "createdAt"`],
  reputation: ["reputation_ledger", "person", "post, reason, count, points"],
  inbox: ["notifications", "person", `kind, post, read, created_at as "createdAt"`],
} as const;

async function exportSections(db: Db, { org, person }: DataSubject): Promise<Record<string, unknown>> {
  const sections: Record<string, unknown> = {};
  for (const [name, [table, column, shown]] of Object.entries(SECTIONS)) {
    const { rows } = await sql`
      select ${sql.raw(shown)} from ${sql.id(table)} where org = ${org} and ${sql.id(column)} = ${person}`.execute(
      db,
    );
    sections[name] = rows;
  }
  return sections;
}

export function qaPersonalData({ db, clock, orders }: Qa): PersonalData {
  return {
    erase: (transaction, subject) => erase(transaction, subject, new Date(clock())),
    purge: ({ org }, questions) => orders.forget(org, (questions ?? []) as string[]),
    export: (subject) => exportSections(db, subject),
  };
}
