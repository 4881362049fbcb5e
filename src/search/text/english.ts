import { stem } from "porter2";

/** Pronouns, articles, auxiliaries, prepositions and question words: they carry grammar, not subject. */
const FUNCTION_WORDS = new Set(
  `a an the this that these those some any there here
  i me my mine we us our you your he him his she her it its they them their one im ive someone anyone
  am is are was were be been being do does did doing have has had having
  can could shall should will would may might must
  of in on at to for from by with about as into onto than
  and or but if so then also just very really ever
  what which who whom whose when where why how`.split(/\s+/),
);

/** What no suffix rule can reach: irregular verbs and plurals, and numbers. The first of each group stands for all. */
const IRREGULAR_FORMS = new Map(
  `become became, begin began begun, break broke broken, bring brought, build built, buy bought, catch caught,
  choose chose chosen, come came, draw drew drawn, drive drove driven, eat ate eaten, fall fell fallen, feel felt,
  find found, fly flew flown, forget forgot forgotten, freeze froze frozen, get got gotten, give gave given,
  go goes went gone, grow grew grown, hear heard, hide hid hidden, hold held, keep kept, know knew known,
  learn learnt, lose lost, make made, mean meant, meet met, pay paid, run ran, say said, see saw seen, sell sold,
  send sent, show shown, speak spoke spoken, spend spent, steal stole stolen, take took taken, teach taught,
  tell told, think thought, throw threw thrown, understand understood, win won, write wrote written,
  child children, foot feet, man men, mouse mice, person people, tooth teeth, woman women, index indices,
  2 two 2nd ii, 3 three third 3rd iii, 4 four fourth 4th, 5 five fifth 5th, 6 six sixth 6th, 7 seven seventh 7th,
  8 eight eighth 8th, 9 nine ninth 9th, 10 ten tenth 10th, first 1st`
    .split(/,\s+/)
    .map((group) => group.split(" "))
    .flatMap((forms) => forms.map((form) => [form, forms[0] as string])),
);

export function isFunctionWord(word: string): boolean {
  return FUNCTION_WORDS.has(word);
}

/** What the forms of a word share: `deploys` and `deployed`, but also `node.js` and `nodejs`, `v2.1` and `2.1`. */
export function stemOf(word: string): string {
  const joined = (IRREGULAR_FORMS.get(word) ?? word)
    .replace(/(?<=[a-z])[._]+|^v(?=\d+\.\d)/g, "")
    .replace(/(?<=[a-z]{3})is(?=e[sd]?$|ing$|ations?$)/, "iz");
  return /^[a-z]+$/.test(joined) && !FUNCTION_WORDS.has(joined) ? stem(joined) : joined;
}

/** Unlike stemming, this works on a misspelt word. */
export function withoutEnding(word: string): string {
  return word.replace(/(?<=.{4})(?:ment|ation|ing|ed|e?s)s?$/, "");
}
