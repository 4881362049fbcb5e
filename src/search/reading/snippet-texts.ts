import { LRUCache } from "lru-cache";
import type { Db } from "../../platform/database/database.ts";
import type { Threads } from "../../qa/reading/threads.ts";
import { readBodies } from "../indexing/sources.ts";

const MAX_CHARACTERS_EACH = 20_000;
const MAX_HELD_CHARACTERS = 40_000_000;

/** The text of each question and its answers, by id. */
export type SnippetTexts = (org: string, questions: string[]) => Promise<Map<string, string>>;

/** They come from the posts and not from the index, so a deleted answer is never quoted, however far the index lags. */
export function createSnippetTexts(
  db: Db,
  { stampsOf }: Pick<Threads, "stampsOf">,
  plainText: (markdown: string) => string,
): SnippetTexts {
  const held = new LRUCache<string, { stamp: number; text: string }>({
    maxSize: MAX_HELD_CHARACTERS,
    sizeCalculation: ({ text }) => text.length + 100,
  });

  return async (org, questions) => {
    const stamps = await Promise.all(questions.map((id) => stampsOf(org, id)));
    const texts = new Map<string, string>();
    const outdated = new Map<string, number>();
    for (const [place, id] of questions.entries()) {
      const stamp = stamps[place]?.contentStamp ?? 0;
      const copy = held.get(org + id);
      if (copy?.stamp === stamp) texts.set(id, copy.text);
      else outdated.set(id, stamp);
    }
    for (const [id, source] of await readBodies(db, org, [...outdated.keys()], MAX_CHARACTERS_EACH)) {
      const text = plainText(source).replace(/\s{2,}|[^\S ]/g, " ");
      held.set(org + id, { stamp: outdated.get(id) as number, text });
      texts.set(id, text);
    }
    return texts;
  };
}
