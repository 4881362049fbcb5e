import { Session } from "chdb";
import type { Statement } from "./request.ts";

// The inserts that chDB can take as bytes, with no copy through a JavaScript string.
const RAW_INSERT =
  /^\s*INSERT INTO ([\w.]+)(?:\s*\(([\w\s,]+)\))?\s+FORMAT (JSONEachRow|JSONCompactEachRow|TabSeparated|CSV)\s*$/;

type RawFormat = "JSONEachRow" | "JSONCompactEachRow" | "TabSeparated" | "CSV";

/**
 * Runs a statement in a session of its own, so that its database, settings and parameters reach no other
 * request. That costs about 2 ms more than a pooled session would.
 */
export async function execute(folder: string, statement: Statement): Promise<Uint8Array> {
  const session = new Session(folder);
  try {
    await configure(session, statement);
    return await run(session, statement);
  } finally {
    session.close();
  }
}

async function configure(session: Session, { database, parameters, settings }: Statement): Promise<void> {
  if (database) await session.queryAsync(`USE ${quote(database, "`")}`);
  // chDB's own binding would escape the values a second time, and runs one query at a time.
  // `SET param_x` hands the engine the text as it arrived, which must not count towards the query's size.
  if (parameters.size > 0) {
    await session.queryAsync("SET max_query_size = 0");
    await session.queryAsync(`SET ${assignments(parameters)}, max_query_size = DEFAULT`);
  }
  if (settings.size > 0) await session.queryAsync(`SET ${assignments(settings)}`);
}

async function run(session: Session, { sql, data, format }: Statement): Promise<Uint8Array> {
  const [, table, columns, rawFormat] = RAW_INSERT.exec(sql) ?? [];
  if (table) {
    await session.insert({
      table,
      columns: columns?.split(",").map((column) => column.trim()),
      format: rawFormat as RawFormat,
      values: data,
    });
    return new Uint8Array();
  }
  const result = await session.queryAsync(data.length > 0 ? `${sql}\n${data}` : sql, { format });
  return result.bytes();
}

function assignments(values: Map<string, string>): string {
  return [...values].map(([name, value]) => `${quote(name, "`")} = ${quote(value, "'")}`).join(", ");
}

function quote(text: string, mark: "'" | "`"): string {
  return mark + text.replaceAll("\\", "\\\\").replaceAll(mark, `\\${mark}`).replaceAll("\0", "\\0") + mark;
}
