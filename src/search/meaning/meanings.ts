import { type Admits, BestSlots } from "../reading/ranking.ts";

/** A title's vector is one signed byte per dimension, and is stored in base64. */
export function encodeMeaning(vector: Int8Array): string {
  return Buffer.from(vector.buffer, vector.byteOffset, vector.length).toString("base64");
}

export function decodeMeaning(encoded: string): Int8Array {
  return Int8Array.from(Buffer.from(encoded, "base64"));
}

/** Signs alone rank roughly, so this many times more are kept and then measured. */
const SHORTLIST_FACTOR = 8;
/** Every title has nearest ones; below this they have nothing to do with it. */
const MIN_COSINE = 0.4;

function signsOf(vector: Int8Array): Int32Array {
  const signs = new Int32Array(Math.ceil(vector.length / 32));
  for (let at = 0; at < vector.length; at++)
    if ((vector[at] as number) > 0) signs[at >> 5] = (signs[at >> 5] as number) | (1 << (at & 31));
  return signs;
}

function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

function cosineOf(a: Int8Array, b: Int8Array): number {
  let [product, squaresOfA, squaresOfB] = [0, 0, 0];
  for (let at = 0; at < a.length; at++) {
    const x = a[at] as number;
    const y = b[at] as number;
    product += x * y;
    squaresOfA += x * x;
    squaresOfB += y * y;
  }
  return product / Math.sqrt(squaresOfA * squaresOfB);
}

/** The vectors of one organisation's questions. */
export class Meanings {
  readonly #ofSlot: (Int8Array | undefined)[] = [];
  /** The signs of every slot, end to end: comparing them is 30 times less work than comparing vectors. */
  #signs = new Int32Array(0);

  set(slot: number, encoded: string | null): void {
    const vector = encoded ? decodeMeaning(encoded) : undefined;
    this.#ofSlot[slot] = vector;
    if (!vector) return;
    const signs = signsOf(vector);
    if (this.#signs.length < (slot + 1) * signs.length) {
      const grown = new Int32Array(2 * (slot + 1) * signs.length);
      grown.set(this.#signs);
      this.#signs = grown;
    }
    this.#signs.set(signs, slot * signs.length);
  }

  /** Nothing until the worker has given the question its vector. */
  cosine(asked: Int8Array, slot: number): number | undefined {
    const vector = this.#ofSlot[slot];
    return vector && cosineOf(asked, vector);
  }

  nearest(asked: Int8Array, admits: Admits, count: number): number[] {
    const wanted = signsOf(asked);
    const signs = this.#signs;
    const shortlist = new BestSlots(count * SHORTLIST_FACTOR);
    for (let slot = 0; slot < this.#ofSlot.length; slot++) {
      if (!this.#ofSlot[slot]) continue;
      let alike = asked.length;
      for (let at = 0, start = slot * wanted.length; at < wanted.length; at++)
        alike -= countBits((signs[start + at] as number) ^ (wanted[at] as number));
      if (alike > shortlist.floor && admits(slot)) shortlist.add(slot, alike);
    }
    const best = new BestSlots(count);
    for (const slot of shortlist.slots()) {
      const cosine = cosineOf(asked, this.#ofSlot[slot] as Int8Array);
      if (cosine > Math.max(best.floor, MIN_COSINE)) best.add(slot, cosine);
    }
    return best.slots();
  }
}
