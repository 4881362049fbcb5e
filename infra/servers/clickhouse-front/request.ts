/** What one HTTP request asks of the engine. */
export interface Statement {
  sql: string;
  /** The body, when the URL holds the SQL: an insert's rows, or the rest of the SQL. */
  data: Buffer;
  database?: string;
  /** The output format, unless the SQL names one. */
  format: string;
  settings: Map<string, string>;
  /** Values in ClickHouse's escaped text form, as they arrived. */
  parameters: Map<string, string>;
}

// Fields that ClickHouse's HTTP layer takes for itself. It treats every other one as a setting.
const NOT_SETTINGS = new Set([
  "query",
  "query_id",
  "database",
  "default_format",
  "user",
  "password",
  "quota_key",
  "buffer_size",
  "wait_end_of_query",
]);

export async function readStatement(request: Request): Promise<Statement> {
  const fields = new Map(new URL(request.url).searchParams);
  let body = Buffer.alloc(0);
  if (request.headers.get("content-type")?.startsWith("multipart/form-data")) {
    for (const [name, value] of await request.formData()) fields.set(name, String(value));
  } else {
    body = Buffer.from(await request.arrayBuffer());
  }

  const settings = new Map<string, string>();
  const parameters = new Map<string, string>();
  for (const [name, value] of fields) {
    if (name.startsWith("param_")) parameters.set(name, value);
    else if (!NOT_SETTINGS.has(name)) settings.set(name, value);
  }
  // As in ClickHouse, only a POST may write.
  if (request.method !== "POST") settings.set("readonly", "2");

  const query = fields.get("query");
  return {
    sql: query ?? body.toString(),
    data: query === undefined ? Buffer.alloc(0) : body,
    database: fields.get("database"),
    format: fields.get("default_format") ?? "TabSeparated",
    settings,
    parameters,
  };
}
