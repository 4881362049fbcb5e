import type { JSX } from "hono/jsx/jsx-runtime";

const STEP = 4;
const TOP = 9;

/** `activity` has a digit for each stretch of time, oldest first. It only repeats the figures beside it. */
export function Sparkline({ activity }: { activity: string }): JSX.Element {
  const points = [...activity].map((digit, index) => `${index * STEP},${TOP - Number(digit)}`);
  return (
    <svg class="sparkline" viewBox={`0 0 ${(activity.length - 1) * STEP} ${TOP}`} aria-hidden="true">
      <polyline points={points.join(" ")} />
    </svg>
  );
}
