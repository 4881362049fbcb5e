import { quoted } from "./problems.ts";

/** The columns of one kind of file, by their documented names. */
export interface Layout {
  columns: readonly { name: string; aliases?: string[]; required?: boolean }[];
  /** Unknown columns that would do harm if they were ignored, and what to tell the person. */
  neverIgnored?: { pattern: RegExp; advice: string };
}

/** One row, its values in the order of the layout's columns; or why it could not be read. */
export type Row = { line: number; values: unknown[] } | { line: number; fault: string };

export type Notify = (notice: string) => void;

/** "Created At", created_at and createdAt are one column. */
function simplified(name: string): string {
  return name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
}

/** The position of a column in the layout, or -1. */
export function findColumn(layout: Layout, name: string): number {
  const wanted = simplified(name);
  return layout.columns.findIndex(({ name, aliases = [] }) =>
    [name, ...aliases].map(simplified).includes(wanted),
  );
}

/** For each of a file's column names its position in the layout, or -1 to ignore it. */
export function placeColumns(layout: Layout, names: string[], where: string, notify: Notify): number[] {
  const places = names.map((name) => findColumn(layout, name));
  names.forEach((name, index) => {
    const place = places[index] ?? -1;
    if (place >= 0) {
      const first = places.indexOf(place);
      if (first < index)
        throw new Error(`${where}: column ${quoted(name)} appears twice, first as ${quoted(names[first])}.`);
    } else if (layout.neverIgnored?.pattern.test(simplified(name))) {
      throw new Error(`${where}: column ${quoted(name)} ${layout.neverIgnored.advice}`);
    } else {
      notify(
        name === "" ? "Ignoring a column with no name." : `Ignoring the unknown column ${quoted(name)}.`,
      );
    }
  });
  return places;
}
