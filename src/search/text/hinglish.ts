import { abbreviationOf, isDevanagari, type Sound, soundsOf } from "./devanagari.ts";

const MAX_LENGTH = 30;
const MAX_SKELETONS = 32;

export type Script = "roman" | "devanagari";

export function scriptOf(word: string): Script | undefined {
  if (word.length > MAX_LENGTH) return undefined;
  if (/^[a-z]+$/.test(word)) return "roman";
  return isDevanagari(word) ? "devanagari" : undefined;
}

/** The consonants, without the distinctions that Roman spellings of Hindi do not keep. */
function skeleton(roman: string): string {
  return roman
    .replace(/x/g, "ks")
    .replace(/[aeiouhyvw]/g, "")
    .replace(/[cq]/g, "k")
    .replace(/z/g, "j")
    .replace(/f/g, "p")
    .replace(/m/g, "n")
    .replace(/(.)\1+/g, "$1");
}

/** A word and its spelling in the other script share a skeleton, which makes few words worth comparing. */
export function skeletonsOf(word: string): string[] {
  if (!isDevanagari(word)) {
    const spoken = word
      .replace(/c(?=[eiy])|t(?=i[oa])/g, "s")
      .replace(/d?g(?=[eiy])/g, "j")
      .replace(/t(?=ure|ch)/g, "c")
      .replace(/(?<=i)gh|^k(?=n)/g, "");
    const voiced = spoken.replace(/(?<=[aeiouy])s(?=[aeiouy]|$)|(?<=[bdglmnr])s$/g, "j");
    return [...new Set([word, spoken, voiced].map(skeleton))];
  }
  let spellings = [""];
  for (const letter of word.match(/[^्]्[षञ]|./gu) ?? []) {
    const usual = soundsOf(letter)[0]?.[0]?.[0] ?? "";
    const ways = [usual, ...(spellings.length < MAX_SKELETONS ? (OTHER_CONSONANTS[letter] ?? []) : [])];
    const whole = /^[^क]्ष/.test(letter) ? ways.map((way) => `${way}s`) : ways;
    spellings = spellings.flatMap((start) => whole.map((way) => start + way));
  }
  return [...new Set([...spellings, abbreviationOf(word) ?? spellings[0] ?? ""].map(skeleton))];
}

const OTHER_CONSONANTS: Record<string, string[]> = {
  "ं": [""],
  ड: ["r"],
  ढ: ["r"],
  व: ["b"],
  ब: [""],
  श: ["c"],
  क्ष: ["s", "c"],
  ज्ञ: ["gn", "jn"],
};

const WRONG_SOUND = 1.3;

function costOfExtra(roman: string, at: number): number {
  const letter = roman[at] as string;
  if (letter === roman[at - 1]) return 0.35;
  if (letter === "e" && at >= roman.length - 2) return 0.45;
  return "aeiouhyw".includes(letter) ? 0.65 : letter === "n" ? 0.9 : WRONG_SOUND;
}

/** The cheapest way to read the Roman letters as these sounds, in order. */
function alignmentCost(sounds: Sound[], roman: string): number {
  let costs: number[] = Array(roman.length + 1).fill(Number.POSITIVE_INFINITY);
  costs[0] = 0;
  for (const sound of [...sounds, undefined]) {
    const next: number[] = Array(roman.length + 2).fill(Number.POSITIVE_INFINITY);
    for (let at = 0; at <= roman.length; at++) {
      if (at > 0) lower(costs, at, (costs[at - 1] as number) + costOfExtra(roman, at - 1));
      if (!sound) continue;
      const cost = costs[at] as number;
      lower(next, at, cost + WRONG_SOUND);
      lower(next, at + 1, cost + WRONG_SOUND);
      for (const [spelling, rarity] of sound)
        if (roman.startsWith(spelling, at)) lower(next, at + spelling.length, cost + rarity);
    }
    if (sound) costs = next;
  }
  return costs[roman.length] as number;
}

function lower(costs: number[], at: number, cost: number): void {
  if (cost < (costs[at] as number)) costs[at] = cost;
}

/** From 1 for the usual Roman spelling of the Hindi word, down to 0 for one that nobody would use. */
export function spellingFit(devanagari: string, roman: string): number {
  if (abbreviationOf(devanagari) === roman) return 0.9;
  const tolerance = 0.8 + 0.25 * roman.length;
  return Math.max(0, 1 - alignmentCost(soundsOf(devanagari), roman) / tolerance);
}
