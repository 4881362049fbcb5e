import { setTimeout } from "node:timers/promises";
import { z } from "zod";
import type { AsPerson } from "../../permissions/permissions.ts";
import { within } from "../../platform/deadline.ts";
import { id, named, pagingQuery, text } from "../../platform/fields.ts";
import type { Page } from "../../platform/keyset.ts";
import { cutRanked, MAX_QUERY_LENGTH, notShownBefore } from "../finding.ts";
import type { Document } from "../reading/document.ts";
import type { OpenIndex } from "../reading/open-index.ts";
import { prepareQuery } from "../reading/query.ts";
import { BestSlots, rank } from "../reading/ranking.ts";
import { type Found, firstVisible, type Scope, scopeOf } from "../reading/scope.ts";
import type { Search } from "../search.ts";
import { TITLE } from "../terms.ts";
import { type Comparison, compareTitles } from "./similarity.ts";
import type { SplitTitle } from "./titles.ts";

/** The index finds this many by words, and as many by meaning; only they are compared closely. */
const CANDIDATES = 30;
const MEANING_SHARE = 0.75;
/** The cosine of unrelated titles reaches about this. */
const UNRELATED = 0.2;
/** Someone is typing, so a busy model is done without. */
const MODEL_PATIENCE_MS = 2000;
/** Nor do they wait long for a new copy of the index to read all vectors: those of the newest and of the candidates do. */
const VECTOR_PATIENCE_MS = 40;

export const similarQuery = pagingQuery.extend({ title: text(MAX_QUERY_LENGTH), space: id.optional() });

export const similarQuestion = z.object({
  id,
  title: z.string(),
  url: z.string(),
  space: named,
  similarity: z.number(),
  band: z.enum(["same", "review", "new"]),
});
export type SimilarQuestion = z.infer<typeof similarQuestion>;

export interface Match extends Found, Pick<SimilarQuestion, "similarity" | "band"> {}

interface Asked {
  title: string;
  meaning: Int8Array | undefined;
  count: number;
  isTyping?: boolean;
  isWanted: ((document: Document) => boolean) | undefined;
}

function blend(byWords: number, cosine: number | undefined): number {
  if (cosine === undefined) return byWords;
  return (1 - MEANING_SHARE) * byWords + (MEANING_SHARE * Math.max(cosine - UNRELATED, 0)) / (1 - UNRELATED);
}

/** The slots that `pick` gives, once their titles can be compared. */
async function withTitles(index: OpenIndex, pick: () => number[]): Promise<number[]> {
  const { titles } = index;
  const picked = pick();
  if (picked.every((slot) => titles.startOf(slot))) return picked;
  const documents = await index.documentsAt(pick, picked);
  const lacking = documents.filter(({ slot }) => !titles.startOf(slot));
  const split = lacking.map(({ title }) => titles.split(title));
  await index.needLists(split.flatMap(({ words }) => words.map(({ forms }) => forms)));
  for (const [place, { slot }] of lacking.entries()) titles.add(slot, split[place] as SplitTitle);
  return documents.map(({ slot }) => slot);
}

/** The questions in the scope that are most like a title, best first. */
export function findMatches(search: Search, scope: Scope, asked: Asked): Promise<Match[]> {
  return search.withIndex(scope.organisation, (index) => matchesIn(index, search, scope, asked));
}

async function matchesIn(index: OpenIndex, search: Search, scope: Scope, asked: Asked): Promise<Match[]> {
  const { title } = asked;
  const meaning = search.model?.understands(title) ? asked.meaning : undefined;
  const { organisation } = scope;
  if (meaning)
    await Promise.race([index.needVectors(), ...(asked.isTyping ? [setTimeout(VECTOR_PATIENCE_MS)] : [])]);
  const { clauses, admits } = await prepareQuery(index, scope, { text: title, field: TITLE });
  const askedWords = index.titles.split(title);
  await index.needLists(askedWords.words.map(({ forms }) => forms));
  const compared = new Map<Document, Comparison>();

  function candidates(count: number): number[] {
    const byWords = rank(index, clauses, admits, count, { boosted: false });
    return meaning ? [...new Set([...byWords, ...index.meanings.nearest(meaning, admits, count)])] : byWords;
  }

  async function best(count: number): Promise<Document[]> {
    const slots = await withTitles(index, () => candidates(Math.max(CANDIDATES, count)));
    const comparisons = compareTitles(index, askedWords, slots);
    const kept = new BestSlots(count);
    for (let place = 0; place < slots.length; place++) {
      const slot = slots[place] as number;
      const comparison = comparisons[place] as Comparison;
      if (meaning && search.model?.understands((index.documents[slot] as Document).title))
        comparison.similarity = blend(comparison.similarity, index.meanings.cosine(meaning, slot));
      if (comparison.similarity > kept.floor) kept.add(place, comparison.similarity);
    }
    return kept.slots().map((place) => {
      const document = index.documents[slots[place] as number] as Document;
      compared.set(document, comparisons[place] as Comparison);
      return document;
    });
  }

  const { sameFrom, reviewFrom } = organisation.resident.access.settings.duplicates;
  const found = await firstVisible(scope, asked.count, best, asked.isWanted);
  return found
    .map(({ item, candidate }): Match => {
      const comparison = compared.get(candidate) as Comparison;
      const similarity = Math.min(Math.round(comparison.similarity * 1e4) / 1e4, 1);
      const band =
        similarity >= sameFrom && !comparison.differs ? "same" : similarity >= reviewFrom ? "review" : "new";
      return { item, candidate, similarity, band };
    })
    .sort((a, b) => b.similarity - a.similarity);
}

async function meaningOf({ model, log }: Search, title: string): Promise<Int8Array | undefined> {
  if (!model?.understands(title)) return undefined;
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
    isTyping: true,
    meaning: await meaningOf(search, title),
  };
  const matches = await findMatches(search, scopeOf(caller, { kind: "question", space }), asked);
  const { items, next } = cutRanked(matches, request);
  return {
    items: items.map(({ item: { id, title, url, space }, similarity, band }) => ({
      id,
      title,
      url,
      space,
      similarity,
      band,
    })),
    next,
  };
}
