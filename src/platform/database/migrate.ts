import { type Migration, Migrator, sql } from "kysely";
import { readMigrationFiles } from "../migration-files.ts";
import type { Db } from "./database.ts";

/** Kysely takes a lock, so processes that start together migrate once. */
export async function migrateDatabase(db: Db): Promise<void> {
  const migrations: Record<string, Migration> = {};
  for (const { name, statements } of readMigrationFiles(new URL("migrations/", import.meta.url))) {
    migrations[name] = {
      async up(transaction) {
        for (const statement of statements) await sql.raw(statement).execute(transaction);
      },
    };
  }
  const migrator = new Migrator({ db, provider: { getMigrations: async () => migrations } });
  const { error } = await migrator.migrateToLatest();
  if (error) throw error;
}
