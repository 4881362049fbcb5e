import type { AsPerson } from "../../permissions/permissions.ts";
import { followQuestion, visibleQuestion } from "../posts.ts";
import type { Qa } from "../qa.ts";
import type { ThreadQuery } from "./answer-paging.ts";
import type { Reading } from "./thread.ts";
import type { ReadingStamps } from "./threads.ts";

/** `threadOf` turns a reading into plain data, and `threadJson` into JSON. */
export async function readQuestion(
  qa: Qa,
  caller: AsPerson,
  id: string,
  query: ThreadQuery,
  early?: ReadingStamps,
): Promise<Reading | { mergedInto: string }> {
  const item = await visibleQuestion(caller, id);
  if (!item) return { mergedInto: (await followQuestion(qa, caller, id)).id };
  return await qa.threads.read(caller, item, query, caller.viewer.person.id, early);
}

export async function viewQuestion(qa: Qa, caller: AsPerson, id: string): Promise<void> {
  const { ref } = await followQuestion(qa, caller, id);
  await qa.ingest.view(caller.org, caller.viewer.person.id, ref);
}
