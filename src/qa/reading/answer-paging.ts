import { hash } from "node:crypto";
import { z } from "zod";
import { pagingQuery } from "../../platform/fields.ts";
import { invalid } from "../../platform/problem.ts";
import { MAX_ANSWERS } from "../fields.ts";
import type { Entry, Order } from "./order.ts";

export const threadQuery = pagingQuery.extend({ sort: z.enum(["best", "votes", "newest"]).default("best") });
export type ThreadQuery = z.infer<typeof threadQuery>;

/** Sorting is stable, so ties keep the order of `best`. */
const SORTS = {
  votes: ([, , upA, downA]: Entry, [, , upB, downB]: Entry) => upB - downB - (upA - downA),
  newest: ([, numberA, , , timeA]: Entry, [, numberB, , , timeB]: Entry) =>
    timeB - timeA || numberB - numberA,
};

const CURSOR = /^[\w-]+$/;

/** Each question numbers its own answers, so a cursor begins by saying whose it is. */
const prefixOf = (question: string): string => hash("sha256", question, "base64url").slice(0, 6);

/**
 * A cursor has one bit for each answer, set once it has been shown. So however votes reorder the answers
 * between two pages, none is repeated and none is skipped.
 */
export function pageOfAnswers(
  { question: [question], answers: best }: Order,
  { sort, limit, cursor }: ThreadQuery,
): { entries: Entry[]; next: string | null } {
  const prefix = prefixOf(question);
  if (cursor && !(CURSOR.test(cursor) && cursor.startsWith(prefix))) {
    const message = "must be the `next` of an earlier answer; after a merge, start again without one";
    throw invalid({ field: "cursor", message });
  }
  const shown = Buffer.alloc((MAX_ANSWERS >> 3) + 1);
  let length = shown.write(cursor?.slice(prefix.length) ?? "", "base64url");

  const entries: Entry[] = [];
  for (const entry of sort === "best" ? best : best.toSorted(SORTS[sort])) {
    const byte = entry[1] >> 3;
    const bit = 1 << (entry[1] & 7);
    if ((shown[byte] ?? 0) & bit) continue;
    if (entries.length === limit) return { entries, next: prefix + shown.toString("base64url", 0, length) };
    entries.push(entry);
    shown[byte] = (shown[byte] ?? 0) | bit;
    length = Math.max(length, byte + 1);
  }
  return { entries, next: null };
}

/** A cursor by which every answer has been shown but the one with this number. */
export function cursorOfOnly(question: string, number: number): string {
  const shown = Buffer.alloc((MAX_ANSWERS >> 3) + 1, 0xff);
  shown[number >> 3] = ~(1 << (number & 7));
  return prefixOf(question) + shown.toString("base64url");
}
