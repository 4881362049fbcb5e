import { stringify } from "csv-stringify/sync";

/** The first line is the header. Cells that begin like a formula stay text in a spreadsheet. */
export function toCsv(lines: unknown[][], { bom }: { bom: boolean }): string {
  return stringify(lines, {
    bom,
    escape_formulas: true,
    cast: { boolean: String },
    record_delimiter: "windows",
  });
}

export function csvFile(name: string, columns: string[], rows: Record<string, unknown>[]): Response {
  // The byte order mark makes Excel read UTF-8.
  return new Response(
    toCsv([columns, ...rows.map((row) => columns.map((column) => row[column]))], { bom: true }),
    {
      headers: {
        "content-type": "text/csv; charset=utf-8",
        "content-disposition": `attachment; filename="${name}.csv"`,
        "cache-control": "no-store",
        "x-content-type-options": "nosniff",
      },
    },
  );
}
