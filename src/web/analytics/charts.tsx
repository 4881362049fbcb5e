import type * as PlotLibrary from "@observablehq/plot";
import { raw } from "hono/html";
import type { JSX } from "hono/jsx/jsx-runtime";
import { inDigits } from "../../platform/counted.ts";

type Plot = typeof PlotLibrary;

/** Text in an SVG shrinks with it, so a phone gets a drawing of its own. The style sheet shows one of the two. */
const WIDTHS = { wide: 840, narrow: 360 };

/** The libraries load on first use, so that they cost nothing at the start. */
async function Chart({
  label,
  options,
}: {
  label: string;
  options(plot: Plot, width: number): PlotLibrary.PlotOptions;
}): Promise<JSX.Element> {
  const [plot, { parseHTML }] = await Promise.all([import("@observablehq/plot"), import("linkedom")]);
  const { document } = parseHTML("<!doctype html><html></html>");
  const drawings = Object.entries(WIDTHS).map(([name, width]) => {
    const svg = plot.plot({
      document,
      width,
      height: 220,
      marginLeft: 48,
      className: name,
      ...options(plot, width),
    });
    // The content security policy forbids inline styles, and only the whole chart has a role that may bear a label.
    svg.querySelector("style")?.remove();
    for (const part of svg.querySelectorAll("[aria-label]")) part.removeAttribute("aria-label");
    return svg.outerHTML;
  });
  return (
    <div class="chart" role="img" aria-label={label}>
      {raw(drawings.join(""))}
    </div>
  );
}

const COLOURS = ["var(--accent)", "var(--success)"];

export const percent = (value: number | null): string =>
  value === null ? "–" : value.toLocaleString("en-GB", { style: "percent", maximumFractionDigits: 1 });

const wholeNumbers = (value: number): string => (Number.isInteger(value) ? inDigits(value) : "");
const dayAndMonth = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });
const monthAndYear = new Intl.DateTimeFormat("en-GB", { month: "short", year: "numeric", timeZone: "UTC" });
const MAX_DAYS_WITH_DOTS = 100;

interface DaysProps<Row> {
  rows: Row[];
  /** The name and the value of each line. */
  lines: Record<string, (row: Row) => number | null>;
  isShare?: boolean;
}

export function ByDay<Row extends { day: string }>({ rows, lines, isShare }: DaysProps<Row>): JSX.Element {
  const series = Object.entries(lines);
  const format = (value: number | null) => (isShare ? percent(value) : inDigits(value ?? 0));
  const x = (row: Row) => new Date(row.day);
  const highest = Math.max(...series.flatMap(([, y]) => rows.map((row) => y(row) ?? 0)));
  const dates = rows.length > 366 ? monthAndYear : dayAndMonth;
  return (
    <>
      <p class="legend">
        {series.map(([name]) => (
          <span>{name}</span>
        ))}
      </p>
      <Chart
        label={`${series.map(([name]) => name).join(" and ")} by day. The highest value is ${format(highest)}.`}
        options={(plot, width) => ({
          marginRight: 24,
          x: {
            type: "utc",
            ticks: Math.min(Math.max(width / 140, 3), rows.length - 1 || 1),
            tickSize: 0,
            tickPadding: 10,
            tickFormat: dates.format,
          },
          y: {
            domain: [0, highest || 1],
            nice: true,
            grid: true,
            ticks: 4,
            tickSize: 0,
            tickFormat: isShare ? percent : wholeNumbers,
          },
          marks: series.flatMap(([name, y], index) => [
            index === 0 ? plot.areaY(rows, { x, y, fill: COLOURS[0], fillOpacity: 0.1 }) : null,
            plot.lineY(rows, { x, y, stroke: COLOURS[index], strokeWidth: 2 }),
            rows.length <= MAX_DAYS_WITH_DOTS
              ? plot.dot(rows, {
                  x,
                  y,
                  r: 2.5,
                  fill: COLOURS[index],
                  title: (row) => `${name}, ${row.day}: ${format(y(row))}`,
                })
              : null,
          ]),
        })}
      />
    </>
  );
}

const ROW_HEIGHT = 32;

export function Bars({ bars }: { bars: { name: string; value: number }[] }): JSX.Element {
  return (
    <Chart
      label={bars.map(({ name, value }) => `${name}: ${value}`).join(", ")}
      options={(plot) => ({
        height: bars.length * ROW_HEIGHT,
        margin: 0,
        marginLeft: 100,
        marginRight: 56,
        x: { axis: null, domain: [0, Math.max(1, ...bars.map(({ value }) => value))] },
        y: { domain: bars.map(({ name }) => name), label: null, tickSize: 0, padding: 0.35 },
        marks: [
          plot.barX(bars, { x: "value", y: "name", fill: COLOURS[0], rx: 3 }),
          plot.text(bars, {
            x: "value",
            y: "name",
            text: ({ value }) => inDigits(value),
            dx: 6,
            textAnchor: "start",
          }),
        ],
      })}
    />
  );
}

export interface Estimate {
  name: string;
  value: number;
  low: number;
  high: number;
}

export function Intervals({ estimates }: { estimates: Estimate[] }): JSX.Element {
  return (
    <Chart
      label={estimates
        .map(({ name, low, high }) => `${name}: ${percent(low)} to ${percent(high)}`)
        .join(", ")}
      options={(plot) => ({
        height: (estimates.length + 1) * ROW_HEIGHT + 10,
        marginLeft: 64,
        marginRight: 24,
        x: { zero: true, nice: true, grid: true, ticks: 5, tickSize: 0, label: null, tickFormat: percent },
        y: { domain: estimates.map(({ name }) => name), label: null, tickSize: 0 },
        marks: [
          plot.ruleY(estimates, {
            y: "name",
            x1: "low",
            x2: "high",
            stroke: COLOURS[0],
            strokeOpacity: 0.4,
            strokeWidth: 8,
            strokeLinecap: "round",
          }),
          plot.dot(estimates, { y: "name", x: "value", r: 5, fill: COLOURS[0] }),
        ],
      })}
    />
  );
}
