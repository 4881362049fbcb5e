import { LRUCache } from "lru-cache";
import { z } from "zod";
import type { Item } from "../../permissions/item-index.ts";
import type { AsPerson } from "../../permissions/permissions.ts";
import { ensure } from "../../platform/collections.ts";
import { within } from "../../platform/deadline.ts";
import { id, pagingQuery, text } from "../../platform/fields.ts";
import type { ItemRef } from "../../platform/item-ref.ts";
import type { Page } from "../../platform/keyset.ts";
import { cutRanked, MAX_QUERY_LENGTH, notShownBefore } from "../finding.ts";
import { prepareQuery } from "../reading/query.ts";
import { rank } from "../reading/ranking.ts";
import { admitsOf, firstVisible, type Scope, scopeOf } from "../reading/scope.ts";
import type { Search } from "../search.ts";
import { TITLE } from "../terms.ts";
import { comparerOf, titleWordsOf } from "./similarity.ts";

/** The index finds this many by words, and as many by meaning; only they are compared closely. */
const CANDIDATES = 30;
const MEANING_SHARE = 0.75;
/** The cosine of unrelated titles reaches about this. */
const UNRELATED = 0.2;
/** Someone is typing, so a busy model is done without. */
const MODEL_PATIENCE_MS = 2000;

export const similarQuery = pagingQuery.extend({ title: text(MAX_QUERY_LENGTH), space: id.optional() });

export const similarQuestion = z.object({
  id,
  title: z.string(),
  url: z.string(),
  space: z.object({ id, name: z.string() }),
  similarity: z.number(),
  band: z.enum(["same", "review", "new"]),
});
export type SimilarQuestion = z.infer<typeof similarQuestion>;

export interface Match extends Pick<SimilarQuestion, "similarity" | "band"> {
  item: Item;
}

interface Asked {
  title: string;
  meaning: Int8Array | undefined;
  count: number;
  isWanted(ref: ItemRef): boolean;
}

const wordsOfTitle = new LRUCache<string, ReturnType<typeof titleWordsOf>>({ max: 50_000 });

/** The questions in the scope that are most like a title, best first. */
export async function findMatches(search: Search, scope: Scope, asked: Asked): Promise<Match[]> {
  const { title, meaning, isWanted } = asked;
  const { organisation } = scope;
  const query = await prepareQuery(search.loaderOf(organisation), scope, { text: title, field: TITLE });
  const { index, clauses } = query;
  const admits = admitsOf(index, scope);
  const take = (bestSlots: (count: number) => number[]): Promise<Item[]> =>
    firstVisible(index, scope, Math.max(CANDIDATES, asked.count), bestSlots, isWanted);
  const candidates = await Promise.all([
    take((count) => rank(query, clauses, admits, count, { boosted: false })),
    meaning
      ? take((count) =>
          index.meanings.nearest(meaning, (slot) => index.boosts[slot] !== 0 && admits(slot), count),
        )
      : [],
  ]);

  const compare = comparerOf(title, index);
  const { sameFrom, reviewFrom } = organisation.resident.access.settings.duplicates;
  const matches = [...new Map(candidates.flat().map((item) => [item.ref, item])).values()].map(
    (item): Match => {
      const words = compare(ensure(wordsOfTitle, item.title, () => titleWordsOf(item.title)));
      const cosine = meaning && index.meanings.cosine(meaning, item.ref);
      const blended =
        cosine === undefined
          ? words.similarity
          : (1 - MEANING_SHARE) * words.similarity +
            (MEANING_SHARE * Math.max(cosine - UNRELATED, 0)) / (1 - UNRELATED);
      const similarity = Math.min(Math.round(blended * 1e4) / 1e4, 1);
      const band =
        similarity >= sameFrom && !words.differs ? "same" : similarity >= reviewFrom ? "review" : "new";
      return { item, similarity, band };
    },
  );
  return matches
    .filter(({ similarity }) => similarity > 0)
    .sort((a, b) => b.similarity - a.similarity)
    .slice(0, asked.count);
}

async function meaningOf({ model, log }: Search, title: string): Promise<Int8Array | undefined> {
  if (!model) return undefined;
  return within(MODEL_PATIENCE_MS, model.embed(title)).catch((err) => {
    log.warn({ err }, "compared titles without the model");
    return undefined;
  });
}

export async function findSimilar(
  search: Search,
  caller: AsPerson,
  request: z.infer<typeof similarQuery>,
): Promise<Page<SimilarQuestion>> {
  const { title, space, limit, cursor } = request;
  const asked = {
    title,
    isWanted: notShownBefore(cursor),
    count: limit + 1,
    meaning: await meaningOf(search, title),
  };
  const matches = await findMatches(search, scopeOf(caller, { kind: "question", space }), asked);
  const { items, next } = cutRanked(matches, request, ({ item }) => item.ref);
  return {
    items: items.map(({ item: { id, title, url, space }, ...match }) => ({
      id,
      title,
      url,
      space,
      ...match,
    })),
    next,
  };
}
