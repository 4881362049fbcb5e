import { readdirSync, readFileSync } from "node:fs";

export interface MigrationFile {
  name: string;
  statements: string[];
}

/** The numbered SQL files of a folder, in order. A statement ends with a semicolon at the end of a line. */
export function readMigrationFiles(folder: URL): MigrationFile[] {
  return readdirSync(folder)
    .sort()
    .map((name) => ({
      name,
      statements: readFileSync(new URL(name, folder), "utf8")
        .split(/;\s*$/m)
        .filter((statement) => statement.trim()),
    }));
}
