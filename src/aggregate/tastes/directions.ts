import { createHash } from "node:crypto";
import { setImmediate } from "node:timers/promises";
import { DIMENSIONS, UNIT } from "./format.ts";

/** The numbers of the pages that one person read. */
export type Reads = number[];

/** The axes are found from this many people, and everyone is then placed along them. */
export const SAMPLE = 3000;
const ROUNDS = 4;
const NEGLIGIBLE = 1e-6;

function dot(a: Float64Array, b: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += (a[i] as number) * (b[i] as number);
  return sum;
}

function addTo(target: Float64Array, other: Float64Array, factor: number): void {
  for (let i = 0; i < target.length; i++) target[i] = (target[i] as number) + factor * (other[i] as number);
}

/** What is only rounding error becomes zero, and not a direction of its own. */
function normalise(vector: Float64Array): Float64Array {
  const length = Math.sqrt(dot(vector, vector));
  const factor = length > NEGLIGIBLE ? 1 / length : 0;
  for (let i = 0; i < vector.length; i++) vector[i] = (vector[i] as number) * factor;
  return vector;
}

function multiply(target: Float64Array, weights: Float64Array): Float64Array {
  for (let i = 0; i < target.length; i++) target[i] = (target[i] as number) * (weights[i] as number);
  return target;
}

function sumOver(reads: Reads, values: Float64Array): number {
  let sum = 0;
  for (let i = 0; i < reads.length; i++) sum += values[reads[i] as number] as number;
  return sum;
}

/** Sharing a rarely read page says more than sharing one that everybody read; a page with one reader says nothing. */
function pageWeights(sample: Reads[], pageCount: number): Float64Array {
  const readers = new Float64Array(pageCount);
  for (const reads of sample) for (const page of reads) readers[page] = (readers[page] as number) + 1;
  return readers.map((count) => (count > 1 ? 1 / Math.sqrt(count) : 0));
}

/** Passes an axis from the pages to their readers and back, which strengthens what readers have in common. */
function throughReaders(axis: Float64Array, sample: Reads[], weights: Float64Array): Float64Array {
  const weighted = multiply(axis, weights);
  const next = new Float64Array(axis.length);
  for (const reads of sample) {
    const mean = sumOver(reads, weighted) / reads.length;
    for (let i = 0; i < reads.length; i++) {
      const page = reads[i] as number;
      next[page] = (next[page] as number) + mean;
    }
  }
  return multiply(next, weights);
}

/** The same on every run, so that the same reads give the same directions. */
function noise(seed: number, length: number): Float64Array {
  const bytes = createHash("shake128", { outputLength: length }).update(String(seed)).digest();
  return new Float64Array(new Int8Array(bytes));
}

/** The main ways in which people's reading differs: a truncated SVD of who read what, by subspace iteration. */
async function findAxes(sample: Reads[], pageCount: number): Promise<Float64Array[]> {
  const weights = pageWeights(sample, pageCount);
  let axes = Array.from({ length: DIMENSIONS }, (_, seed) => noise(seed, pageCount));
  for (let round = 0; round < ROUNDS; round++) {
    const found: Float64Array[] = [];
    for (const axis of axes) {
      const next = throughReaders(axis, sample, weights);
      for (const earlier of found) addTo(next, earlier, -dot(next, earlier));
      found.push(normalise(next));
      // In one process with the web role, requests must not wait for this.
      await setImmediate();
    }
    axes = found;
  }
  return axes.map((axis) => multiply(axis, weights));
}

const PEOPLE_PER_TURN = 500;

/** Each person's direction away from the average reader. The first people must be a fair sample. */
export async function directionsOf(people: Reads[], pageCount: number): Promise<Int8Array[]> {
  const axes = await findAxes(people.slice(0, SAMPLE), pageCount);
  const average = new Float64Array(DIMENSIONS);
  const places: Float64Array[] = [];
  for (const reads of people) {
    const place = normalise(Float64Array.from(axes.map((axis) => sumOver(reads, axis))));
    addTo(average, place, 1 / people.length);
    if (places.push(place) % PEOPLE_PER_TURN === 0) await setImmediate();
  }
  const directions: Int8Array[] = [];
  for (const place of places) {
    if (dot(place, place) > 0) addTo(place, average, -1);
    if (directions.push(inBytes(normalise(place), UNIT)) % PEOPLE_PER_TURN === 0) await setImmediate();
  }
  return directions;
}

function inBytes(vector: Float64Array, factor: number): Int8Array {
  return new Int8Array(vector.map((value) => Math.round(value * factor)));
}

/** Where a page's readers point. It is short when they are few or differ, since it then says little. */
export function commonDirection(directions: Int8Array[]): Int8Array {
  const sum = new Float64Array(DIMENSIONS);
  for (const direction of directions)
    for (let i = 0; i < DIMENSIONS; i++) sum[i] = (sum[i] as number) + (direction[i] as number) / UNIT;
  return inBytes(sum, UNIT / Math.sqrt(dot(sum, sum) + 1));
}
