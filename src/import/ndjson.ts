import { parse } from "lossless-json";
import { LRUCache } from "lru-cache";
import { type Layout, type Notify, placeColumns, type Row } from "./columns.ts";
import { readLines, type TextFile } from "./text-file.ts";

export async function* readNdjson(file: TextFile, layout: Layout, notify: Notify): AsyncGenerator<Row[]> {
  // Each line names its own columns, but most lines name the same ones.
  const placesByNames = new LRUCache<string, number[]>({ max: 100 });

  function toRow(line: number, text: string): Row {
    let object: unknown;
    try {
      // Numbers stay as they were written: a double would round a 64-bit id.
      object = parse(text, null, (digits) => digits);
    } catch (error) {
      return { line, fault: `is not one whole JSON object (${(error as Error).message})` };
    }
    if (typeof object !== "object" || object === null || Array.isArray(object)) {
      return { line, fault: "is not a JSON object" };
    }
    const names = Object.keys(object);
    const key = JSON.stringify(names);
    let places = placesByNames.get(key);
    if (!places) {
      places = placeColumns(layout, names, `${file.path}, line ${line}`, notify);
      placesByNames.set(key, places);
    }
    const values: unknown[] = [];
    for (const [index, value] of Object.values(object).entries()) {
      const place = places[index] ?? -1;
      if (place >= 0) values[place] = value;
    }
    return { line, values };
  }

  for await (const { firstLine, lines } of readLines(file)) {
    const rows: Row[] = [];
    for (const [index, text] of lines.entries()) {
      if (text.trim() !== "") rows.push(toRow(firstLine + index, text));
    }
    yield rows;
  }
}
