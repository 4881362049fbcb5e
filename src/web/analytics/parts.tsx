import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { inDigits } from "../../platform/counted.ts";

interface FiguresProps<Row> {
  rows: Row[];
  /** The first column names the row, and the others are figures. */
  columns: Record<string, (row: Row) => Child>;
  empty?: string;
}

export function Figures<Row>({ rows, columns, empty }: FiguresProps<Row>): JSX.Element {
  if (rows.length === 0) return <p class="nothing">{empty}</p>;
  const shown = (value: Child): Child => (typeof value === "number" ? inDigits(value) : value);
  const classOf = (index: number) => (index > 0 ? "number" : undefined);
  return (
    <table class="report">
      <thead>
        <tr>
          {Object.keys(columns).map((name, index) => (
            <th scope="col" class={classOf(index)}>
              {name}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <tr>
            {Object.values(columns).map((cell, index) => (
              <td class={classOf(index)}>{shown(cell(row))}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function Totals({ totals }: { totals: Record<string, number | string> }): JSX.Element {
  return (
    <dl class="totals">
      {Object.entries(totals).map(([name, value]) => (
        <div>
          <dt>{name}</dt>
          <dd>{typeof value === "number" ? inDigits(value) : value}</dd>
        </div>
      ))}
    </dl>
  );
}

interface PanelProps {
  title: string;
  hint: Child;
  /** The address of its data in a format. */
  download(format: string): string;
  children?: Child;
}

export function Panel({ title, hint, download, children }: PanelProps): JSX.Element {
  return (
    <section class="panel">
      <header>
        <div>
          <h2 dir="auto">{title}</h2>
          <p class="meta">{hint}</p>
        </div>
        {["CSV", "JSON"].map((format) => (
          <a
            class="button quiet"
            download=""
            href={download(format.toLowerCase())}
            aria-label={`${title} as ${format}`}
          >
            {format}
          </a>
        ))}
      </header>
      {children}
    </section>
  );
}
