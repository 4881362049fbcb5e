import { z } from "zod";

/** The normal approximation needs about this many people in each variant, and this many clicks in all. */
export const LEAST_SAMPLE = 30;
const Z_95 = 1.96;

/** Sums over the people of one variant, each with their own clicks and impressions. */
export interface Sums {
  people: number;
  impressions: number;
  clicks: number;
  impressionsSquared: number;
  clicksSquared: number;
  products: number;
}

const estimate = z.number().nullable();
const variantSchema = z.object({
  variant: z.enum(["control", "trial"]),
  people: z.number(),
  impressions: z.number(),
  clicks: z.number(),
  clickThrough: estimate,
  low: estimate,
  high: estimate,
});

export const comparisonSchema = z.object({
  variants: z.array(variantSchema),
  difference: z
    .object({ value: z.number(), low: z.number(), high: z.number() })
    .nullable()
    .meta({ description: "The trial's click-through less the control's." }),
  winner: z.enum(["control", "trial"]).nullable(),
});
export type Comparison = z.infer<typeof comparisonSchema>;

/**
 * People are drawn into a variant, not impressions, and one person's impressions are alike. So the variance
 * is taken between people, by the delta method for a ratio. Treating impressions as independent finds false winners.
 */
function estimateOf({ people, impressions, clicks, impressionsSquared, clicksSquared, products }: Sums) {
  if (people < LEAST_SAMPLE) return undefined;
  const rate = clicks / impressions;
  const residuals = Math.max(clicksSquared - 2 * rate * products + rate ** 2 * impressionsSquared, 0);
  return { rate, variance: (residuals * people) / (people - 1) / impressions ** 2 };
}

function interval(value: number, variance: number): { value: number; low: number; high: number } {
  const margin = Z_95 * Math.sqrt(variance);
  return { value, low: value - margin, high: value + margin };
}

function describe(variant: "control" | "trial", sums: Sums): z.infer<typeof variantSchema> {
  const { people, impressions, clicks } = sums;
  const found = estimateOf(sums);
  const range = found && interval(found.rate, found.variance);
  const clickThrough = impressions > 0 ? clicks / impressions : null;
  return {
    variant,
    people,
    impressions,
    clicks,
    clickThrough,
    low: range ? Math.max(range.low, 0) : null,
    high: range?.high ?? null,
  };
}

/** Click-through with 95% intervals. A variant wins when the interval of the difference leaves out zero. */
export function compare(control: Sums, trial: Sums): Comparison {
  const variants = [describe("control", control), describe("trial", trial)];
  const [usual, tried] = [estimateOf(control), estimateOf(trial)];
  if (!usual || !tried || control.clicks + trial.clicks < LEAST_SAMPLE)
    return { variants, difference: null, winner: null };
  const difference = interval(tried.rate - usual.rate, tried.variance + usual.variance);
  const leader = difference.value > 0 ? "trial" : "control";
  return { variants, difference, winner: difference.low > 0 || difference.high < 0 ? leader : null };
}
