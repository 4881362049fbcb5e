/** One sound of a Hindi word: the ways to spell it in Roman letters, each with how unusual it is. */
export type Sound = [spelling: string, cost: number][];

/** Spellings from usual to rare; each `|` makes the rest rarer. `_` is leaving the sound out. */
function sound(tiers: string): Sound {
  return tiers
    .split("|")
    .flatMap((tier, rank) =>
      (tier.match(/\S+/g) ?? []).map((spelling): Sound[0] => [
        spelling.replace("_", ""),
        TIER_COSTS[rank] ?? 1,
      ]),
    );
}

const TIER_COSTS = [0, 0.15, 0.4, 0.7];

function table(entries: Record<string, string>): Map<string, Sound> {
  return new Map(
    Object.entries(entries).flatMap(([letters, tiers]) =>
      letters.split(" ").map((letter): [string, Sound] => [letter, sound(tiers)]),
    ),
  );
}

// The rarer spellings are mostly those of English words written in Devanagari.
const CONSONANTS = table({
  क: "k | c q ck | ch qu que kh cc",
  ख: "kh || k q",
  ग: "g || gh gg gu gue",
  घ: "gh || g",
  च: "ch || c chh tch t",
  छ: "chh | ch || c",
  ज: "j | z | g s ge dg dge jh se zz",
  झ: "jh || j z zh",
  "ट त": "t || th tt | ed d",
  "ठ थ": "th || t tth",
  ड: "d || r dh dd",
  ढ: "dh || rh d | r",
  द: "d || dh th",
  ध: "dh || d",
  "न ण ङ ञ": "n || nn | kn gn",
  प: "p || pp | ph",
  फ: "ph f || ff | p gh",
  ब: "b || bb | v bh w",
  भ: "bh || b | v",
  म: "m || mm | mb n",
  य: "y || i _ e | j",
  र: "r || rr | wr rh",
  "ल ळ": "l || ll",
  व: "v w || u wh o | b _",
  "श ष": "sh || s ti ch ss ci ssi si | c t",
  स: "s || c ss sh sc | z",
  ह: "h ||| _ wh",
  क्ष: "ksh || x ks sh ch chh cti xi",
  क्स: "ks x || cs cks cc xc",
  ज्ञ: "gy || jn gn jny dny gny g",
});

const VOWELS = table({
  अ: "a || u e | o aa",
  "आ ा": "a aa || o | ah u e _",
  "इ ि": "i || e y ee | ie ea a _ ui",
  "ई ी": "i ee | y ii | e ea ie ey | ei _",
  "उ ु": "u || oo o ou | w _",
  "ऊ ू": "u oo | uu | o ou ew ue | w ui",
  "ऋ ृ": "ri | ru | r ra ir",
  "ए े ऎ ॆ": "e || a ay ai ey ei ae ye ea | ee i _",
  "ऐ ै ऍ ॅ": "ai | e a | ae ei ay | ea",
  "ओ ो ऒ ॊ": "o || oa ow ou oo au | u",
  "औ ौ": "au | ou | o ow aw | ao oo",
  "ऑ ॉ": "o || a au aw ou oa",
});

const SIGNS = table({ "ं": "n | m | _", "ः": "h | _ ah | a", ॐ: "om aum" });

/** `ai` as in `time`, `au` as in `out` and `yu` as in `menu` are one English vowel each, and a last `shan` is often `tion`. */
const CLUSTERS = table({
  "ाइ ाई आइ आई": "ai aai | aee ayi i aayi | y aye ie igh ay ae ei aaee ye",
  शन: "shan | tion sion shn | ssion shun shion shen cian san shana",
  "ाउ आउ": "au aau | ou ow | ao",
  "्यू ्यु यू यु": "yu yoo | u | ew ue eu iu you eau",
});

const INHERENT = sound("a | _ | e u o | i aa io ou ea");
const INHERENT_AT_END = sound("_ | a | e | aa");
const AFTER_VIRAMA = sound("_ || a | e i");

const LETTER = /शन$|क्ष|क्स|ज्ञ|[ाआ][इईउ]|्?य[ूु]|./gu;

export const isDevanagari = (word: string): boolean => /^\p{sc=Devanagari}+$/u.test(word);

export function soundsOf(word: string): Sound[] {
  const letters = word.match(LETTER) ?? [];
  return letters.flatMap((letter, index) => {
    const consonant = CONSONANTS.get(letter);
    if (!consonant) {
      const other =
        letter === "्" ? AFTER_VIRAMA : (VOWELS.get(letter) ?? CLUSTERS.get(letter) ?? SIGNS.get(letter));
      return other ? [other] : [];
    }
    const next = letters[index + 1];
    if (next === undefined) return [consonant, INHERENT_AT_END];
    // A doubled consonant is often written once.
    const isDoubled =
      next === "्" && [0, 1].includes((letters[index + 2]?.charCodeAt(0) ?? 0) - letter.charCodeAt(0));
    if (isDoubled) return [[...consonant, ["", 0.3], ["c", 0.2]] as Sound];
    return /^[\u093e-\u094d]/.test(next) ? [consonant] : [consonant, INHERENT];
  });
}

const LETTER_NAMES = "ए बी सी डी ई एफ जी एच आई जे के एल एम एन ओ पी क्यू आर एस टी यू वी डब्ल्यू एक्स वाई जेड".split(" ");
const LETTER_NAME = new RegExp(LETTER_NAMES.toSorted((a, b) => b.length - a.length).join("|"), "g");

/** `एलपीजी` spells out `lpg`. */
export function abbreviationOf(word: string): string | undefined {
  const letters = word.replace(LETTER_NAME, (name) => String.fromCharCode(97 + LETTER_NAMES.indexOf(name)));
  return /^[a-z]{2,}$/.test(letters) ? letters : undefined;
}
