import { sql } from "kysely";
import type { RunningService } from "../../src/cli/service.ts";

/** Every table of both databases, and every cache key, that holds one of these texts. It knows no table by name. */
export async function tracesOf({ services: { db, warehouse, cache } }: RunningService, ...texts: string[]) {
  const traces: string[] = [];
  const note = (place: string, content: string) => {
    if (texts.some((text) => content.toLowerCase().includes(text.toLowerCase()))) traces.push(place);
  };

  const tables = await sql`select tablename from pg_tables where schemaname = current_schema()`.execute(db);
  for (const { tablename } of tables.rows) {
    const { rows } = await sql`select * from ${sql.id(tablename)}`.execute(db);
    const values = rows.flatMap(Object.values);
    const readable = values.map((value) =>
      value instanceof Uint8Array ? Buffer.from(value).toString() : value,
    );
    note(`database ${tablename}`, JSON.stringify(readable));
  }
  for (const { name } of await warehouse.select(
    "SELECT name FROM system.tables WHERE database = currentDatabase() AND engine NOT LIKE '%View'",
  )) {
    // Rows that are only masked count as traces.
    const rows = await warehouse.select("SELECT * FROM {name:Identifier} SETTINGS apply_deleted_mask = 0", {
      name,
    });
    note(`warehouse ${name}`, JSON.stringify(rows));
  }
  for await (const keys of cache.keys("")) {
    for (const key of keys) {
      const content = (await cache.get([key]))[0] ?? JSON.stringify(await cache.getSorted(key));
      note(`cache ${key}`, `${key} ${content}`);
    }
  }
  return traces;
}
