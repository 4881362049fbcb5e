import { type Privilege, privileges } from "../../catalog/privilege-settings.ts";
import { type Comment, listCommentsOfMany } from "../../ingest/comments.ts";
import type { Item } from "../../permissions/item-index.ts";
import type { Page } from "../../platform/keyset.ts";
import { Problem } from "../../platform/problem.ts";
import { readCloseVotes } from "../../qa/closing.ts";
import { followQuestion, readPostRow } from "../../qa/posts.ts";
import { explainShortfall } from "../../qa/privileges.ts";
import type { Qa } from "../../qa/qa.ts";
import { cursorOfOnly, type ThreadQuery } from "../../qa/reading/answer-paging.ts";
import { type Thread, threadOf } from "../../qa/reading/thread.ts";
import type { Visitor } from "../guards.ts";
import { asReader } from "./reader.ts";

export interface ThreadPageQuery extends Omit<ThreadQuery, "limit"> {
  /** Shown on the first page, wherever it ranks. */
  answer?: string | undefined;
}

/** All that a question's page shows. */
export interface ThreadView {
  visitor: Visitor;
  query: ThreadPageQuery;
  thread: Thread;
  comments: Map<string, Page<Comment>>;
  /** The question that this one repeats. */
  original: Item | undefined;
  closeVotes: { person: string }[];
  /** For each privilege that the person lacks here, the words that say what it takes. */
  lacking: Map<Privilege, string>;
  now: number;
}

const ANSWERS_PER_PAGE = 20;
export const COMMENTS_PER_PAGE = 30;

/** The question, or the one that it was merged into, if the visitor may open it. */
export function findQuestion(qa: Qa, visitor: Visitor, id: string): Promise<Item | undefined> {
  return followQuestion(qa, asReader(visitor), id).catch((error) => {
    if (error instanceof Problem && error.status === 404) return undefined;
    throw error;
  });
}

async function readThread(qa: Qa, visitor: Visitor, item: Item, query: ThreadPageQuery): Promise<Thread> {
  const { sort, cursor, answer } = query;
  const read = async (paging: Omit<ThreadQuery, "sort">) =>
    threadOf(await qa.threads.read(visitor, item, { sort, ...paging }, visitor.viewer?.person.id));
  const thread = await read({ limit: ANSWERS_PER_PAGE, cursor });
  if (cursor) return { ...thread, answers: thread.answers.filter(({ id }) => id !== answer) };
  if (!answer || thread.answers.some(({ id }) => id === answer)) return thread;
  const row = await readPostRow(qa.db, visitor.org, answer);
  if (row?.question !== item.id) return thread;
  const { answers } = await read({ limit: 1, cursor: cursorOfOnly(item.id, row.number) });
  return { ...thread, answers: [...thread.answers, ...answers] };
}

async function lackingPrivileges(qa: Qa, visitor: Visitor, space: string): Promise<ThreadView["lacking"]> {
  const lacking: ThreadView["lacking"] = new Map();
  if (!visitor.viewer) return lacking;
  const points = await qa.reputationOf(visitor.org, visitor.viewer.person.id);
  for (const privilege of privileges.keyof().options) {
    const words = explainShortfall(visitor, privilege, space, points);
    if (words) lacking.set(privilege, words);
  }
  return lacking;
}

export async function loadThreadView(
  qa: Qa,
  visitor: Visitor,
  item: Item,
  query: ThreadPageQuery,
): Promise<ThreadView> {
  const { org, viewer } = visitor;
  const [thread, lacking, closeVotes] = await Promise.all([
    readThread(qa, visitor, item, query),
    lackingPrivileges(qa, visitor, item.space.id),
    viewer ? readCloseVotes(qa.db, org, item.id) : [],
  ]);
  const posts = [thread, ...thread.answers].map(({ id }) => id);
  const pages = await listCommentsOfMany(qa.db, org, "post", posts, { limit: COMMENTS_PER_PAGE });
  const comments = new Map(pages.map((page, index) => [posts[index] as string, page]));
  const duplicateOf = thread.closed?.duplicateOf;
  const original = duplicateOf ? await findQuestion(qa, visitor, duplicateOf) : undefined;
  return { visitor, query, thread, comments, original, closeVotes, lacking, now: qa.clock() };
}
