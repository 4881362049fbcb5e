import { sql } from "kysely";
import type { SortedSet } from "../../platform/cache/cache.ts";
import { anyOf, type Db } from "../../platform/database/database.ts";
import { confidence } from "../wilson.ts";

/** A post without its body. */
export type Entry = [
  id: string,
  number: number,
  up: number,
  down: number,
  createdAt: number,
  editedAt: number | null,
  revision: number,
  author: string | null,
];

export interface QuestionState {
  acceptedAnswer: string | null;
  closed: { at: number; reason: string | null; duplicateOf: string | null } | null;
}

/** One question as of one stamp, without any bodies. */
export interface Order {
  label: string;
  stamp: number;
  builtAt: number;
  state: QuestionState;
  question: Entry;
  /** Best first. */
  answers: Entry[];
}

/** Above any confidence, which is below 1. */
const SCORE_OF = { state: 4, question: 3, accepted: 2 };
const TIE_BREAK_LENGTH = 9 + 14 + 5;

const padded = (value: number, digits: number): string => String(value).padStart(digits, "0");

/** Equal scores are ordered by their members' text, greatest first: fewer down-votes, then newer. */
function tieBreak([, number, , down, createdAt]: Entry): string {
  return padded(999_999_999 - down, 9) + padded(createdAt, 14) + padded(number, 5);
}

function scoreOf([id, number, up, down]: Entry, { acceptedAnswer }: QuestionState): number {
  if (number === 0) return SCORE_OF.question;
  return id === acceptedAnswer ? SCORE_OF.accepted : confidence(up, down);
}

/** Each question's sorted set, from one snapshot of the database. */
export async function buildSortedSets(
  db: Db,
  org: string,
  questions: string[],
  now: number,
): Promise<Map<string, SortedSet>> {
  const millis = (column: string) => sql`(date_part('epoch', ${sql.ref(column)}) * 1000)::bigint`;
  const { rows } = await sql<{ id: string; stamp: number; state: QuestionState; entries: Entry[] }>`
    select id, stamp,
      json_build_object('acceptedAnswer', accepted_answer, 'closed', case when closed_at is not null then
        json_build_object('at', ${millis("closed_at")}, 'reason', close_reason, 'duplicateOf', duplicate_of)
      end) as state,
      (
        select json_agg(
          json_build_array(id, number, up, down, ${millis("created_at")}, ${millis("edited_at")}, revision, author)
        ) from qa_posts where org = ${org} and question = questions.id and (number = 0 or not deleted)
      ) as entries
    from questions where org = ${org} and id = ${anyOf(questions)}`.execute(db);
  return new Map(
    rows.map(({ id, stamp, state, entries }) => {
      const members = entries.map((entry) => ({
        score: scoreOf(entry, state),
        text: tieBreak(entry) + JSON.stringify(entry),
      }));
      members.push({ score: SCORE_OF.state, text: JSON.stringify(state) });
      return [id, { label: `${padded(stamp, 16)}:${padded(now, 14)}`, members }];
    }),
  );
}

export function parseOrder(label: string, [state, ...posts]: string[]): Order {
  const [stamp, builtAt] = label.split(":").map(Number) as [number, number];
  const entries = `[${posts.map((text) => text.slice(TIE_BREAK_LENGTH)).join()}]`;
  const [question, ...answers] = JSON.parse(entries) as [Entry, ...Entry[]];
  return { label, stamp, builtAt, state: JSON.parse(state as string), question, answers };
}
