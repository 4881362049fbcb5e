import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { expect, test } from "vitest";
import { compare } from "../../src/analytics/experiments/comparison.ts";
import { RunningExperiment } from "../../src/analytics/experiments/running.ts";
import { range } from "../support/records.ts";

const generator = xoroshiro128plus(7);
const random = () => uniformFloat64(generator);

/** People differ a lot in how often they come and how readily they click. The mean click-through is a quarter, times the lift. */
function simulate(people: number, lift: number) {
  const sums = { people, impressions: 0, clicks: 0, impressionsSquared: 0, clicksSquared: 0, products: 0 };
  for (let person = 0; person < people; person++) {
    const seen = 1 + Math.floor(60 * random() ** 3);
    const readiness = 0.75 * random() ** 2 * lift;
    const clicked = Array.from({ length: seen }, random).filter((chance) => chance < readiness).length;
    sums.impressions += seen;
    sums.clicks += clicked;
    sums.impressionsSquared += seen ** 2;
    sums.clicksSquared += clicked ** 2;
    sums.products += seen * clicked;
  }
  return sums;
}

const shareOf = (runs: number, holds: () => boolean) =>
  Array.from({ length: runs }, holds).filter(Boolean).length / runs;

test("identical variants give a winner about one time in twenty", () => {
  const share = shareOf(500, () => compare(simulate(200, 1), simulate(200, 1)).winner !== null);
  expect(share).toBeGreaterThan(0.02);
  expect(share).toBeLessThan(0.08);
});

test("a planted lift of 30% is nearly always found", () => {
  expect(
    shareOf(50, () => compare(simulate(1500, 1), simulate(1500, 1.3)).winner === "trial"),
  ).toBeGreaterThan(0.9);
});

test("a variant's interval holds its true click-through about 95 times in 100", () => {
  const share = shareOf(400, () => {
    const [{ low, high }] = compare(simulate(300, 1), simulate(30, 1)).variants;
    return low < 0.25 && high > 0.25;
  });
  expect(share).toBeGreaterThan(0.91);
  expect(share).toBeLessThan(0.98);
});

test("too few people give no interval and no winner, however large the difference", () => {
  expect(compare(simulate(29, 0), simulate(500, 1))).toMatchObject({ difference: null, winner: null });
});

test("a slice has its share of people, the same on every process, and other people in the next experiment", () => {
  const sliceOf = (id: string) => {
    const experiment = new RunningExperiment({ id, percent: 20, formula: {} });
    return range(5000, "person-").filter((person) => experiment.inTrial(person));
  };
  expect(sliceOf("a").length / 5000).toBeCloseTo(0.2, 1);
  expect(sliceOf("a")).toEqual(sliceOf("a"));
  const next = new Set(sliceOf("b"));
  expect(sliceOf("a").filter((person) => next.has(person)).length / 5000).toBeCloseTo(0.04, 1);
});
