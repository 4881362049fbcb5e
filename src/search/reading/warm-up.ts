import { ALL_TEXT, TITLE } from "../terms.ts";
import type { OpenIndex } from "./open-index.ts";
import type { Term, Vocabulary } from "./vocabulary.ts";

/** Each read holds the event loop for some milliseconds. */
const PER_READ = { words: 1500, postings: 50_000, documents: 1500 };
/** Of a larger index, a process only ever holds what queries have needed. */
const MAX = { words: 300_000, postings: 4_000_000, documents: 250_000 };

async function readField(index: OpenIndex, vocabulary: Vocabulary): Promise<void> {
  const size = await index.measure(vocabulary.field);
  if (size.words > MAX.words || size.postings > MAX.postings) return;
  for (let after = ""; index.isInUse;) {
    const page = vocabulary.pageAfter(after, PER_READ.words);
    await index.needLists([page]);
    for (const term of page.terms) vocabulary.file(term);
    const batch: Term[] = [];
    let postings = 0;
    for (const term of page.terms) {
      batch.push(term);
      postings += term.count;
      if (postings < PER_READ.postings) continue;
      await index.needPostings(batch.splice(0));
      postings = 0;
    }
    await index.needPostings(batch);
    if (page.terms.length < PER_READ.words) return vocabulary.markWhole();
    after = page.terms.at(-1)?.word as string;
  }
}

async function readDocuments(index: OpenIndex): Promise<void> {
  if (index.firstSlots > MAX.documents) return;
  for (let from = 0; from < index.firstSlots && index.isInUse; from += PER_READ.documents) {
    const slots = Array.from({ length: PER_READ.documents }, (_, offset) => from + offset);
    await index.documentsAt(() => slots.filter((slot) => index.traits[slot]));
  }
}

/** Reads the rest of a busy organisation's index between its queries, so that new words no longer cost a round trip. */
export async function warmUp(index: OpenIndex): Promise<void> {
  await readDocuments(index);
  await readField(index, index.vocabularies[TITLE]);
  await readField(index, index.vocabularies[ALL_TEXT]);
}
