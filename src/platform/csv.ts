import { stringify } from "csv-stringify/sync";

/** Cells that begin like a formula stay text in a spreadsheet. A byte order mark makes Excel read UTF-8. */
export function toCsv(lines: unknown[][], { bom }: { bom: boolean }): string {
  return stringify(lines, {
    bom,
    escape_formulas: true,
    cast: { boolean: String },
    record_delimiter: "windows",
  });
}

export function csvDownload(name: string, body: string | ReadableStream): Response {
  return new Response(body, {
    headers: {
      "content-type": "text/csv; charset=utf-8",
      "content-disposition": `attachment; filename="${name}.csv"`,
      "cache-control": "no-store",
      "x-content-type-options": "nosniff",
    },
  });
}

export function csvFile(name: string, columns: string[], rows: Record<string, unknown>[]): Response {
  const lines = rows.map((row) => columns.map((column) => row[column]));
  return csvDownload(name, toCsv([columns, ...lines], { bom: true }));
}
