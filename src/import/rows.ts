import type { Layout, Notify, Row } from "./columns.ts";
import { readCsv } from "./csv.ts";
import { readNdjson } from "./ndjson.ts";
import { readLines, type TextFile } from "./text-file.ts";

const OPENING_LINES = 20;

/** The rows of a CSV or NDJSON file, many at a time. The content decides the format, not the name. */
export async function* readRows(file: TextFile, layout: Layout, notify: Notify): AsyncGenerator<Row[]> {
  const opening = await readOpening(file);
  const text = opening.join("\n").trim();
  if (text === "") throw new Error(`${file.path} is empty, or starts with ${OPENING_LINES} blank lines.`);
  if (opening[0]?.includes("\0")) {
    throw new Error(
      `${file.path} is not text, or is UTF-16 with no byte-order mark: try --encoding utf-16le, ` +
        'or save it as "CSV UTF-8".',
    );
  }
  if (/^\[\s*[{\]]/.test(text)) {
    throw new Error(`${file.path} is a JSON array. Write one object on each line, as jq -c '.[]' does.`);
  }
  const isNdjson = text.startsWith("{") || /^\s*\{\s*"\w/m.test(text);
  yield* isNdjson ? readNdjson(file, layout, notify) : readCsv(file, opening, layout, notify);
}

async function readOpening(file: TextFile): Promise<string[]> {
  let opening: string[] = [];
  for await (const { lines } of readLines(file)) {
    opening = opening.concat(lines);
    if (opening.length >= OPENING_LINES) break;
  }
  return opening.slice(0, OPENING_LINES);
}
