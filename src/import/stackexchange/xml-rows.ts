import { SaxesParser } from "saxes";
import { readText, type TextFile } from "../text-file.ts";

export interface XmlRow {
  line: number;
  fields: Record<string, string>;
}

const FORBIDDEN_REFERENCE = /&#x(0*(?:1?[\da-f]|d[89a-f][\da-f]{2}|fff[ef]));/gi;

/** Dumps refer to control characters, and to emoji by halves. XML forbids both, so the parser leaves them as written. */
function resolveForbidden(text: string): string {
  return text
    .replace(FORBIDDEN_REFERENCE, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)))
    .replaceAll("\0", "")
    .toWellFormed();
}

/** The attributes of each `row` under the root, many rows at a time. */
export async function* readXmlRows(file: TextFile, root: string): AsyncGenerator<XmlRow[]> {
  const parser = new SaxesParser();
  let rows: XmlRow[] = [];
  let line = 0;
  let hasForbidden = false;
  const refuse = (reason: string): never => {
    throw new Error(`${file.path}, line ${parser.line}: ${reason}`);
  };

  parser.on("error", ({ message }) => {
    const reason = message.replace(/^[\d:]+ |\.$/g, "");
    if (reason === "malformed character entity") hasForbidden = true;
    else refuse(`not well-formed XML (${reason}). If the file was cut short, unpack the dump again.`);
  });
  parser.on("opentagstart", ({ name }) => {
    const expected = line === 0 ? root : "row";
    if (name.toLowerCase() !== expected)
      refuse(`found <${name}> where a Stack Exchange dump has <${expected}>.`);
    line = parser.line;
  });
  parser.on("opentag", ({ name, attributes: fields }) => {
    if (hasForbidden)
      for (const [key, value] of Object.entries(fields)) fields[key] = resolveForbidden(value);
    hasForbidden = false;
    if (name.toLowerCase() === "row") rows.push({ line, fields });
  });

  for await (const text of readText(file)) {
    parser.write(text);
    yield rows;
    rows = [];
  }
  parser.close();
}
