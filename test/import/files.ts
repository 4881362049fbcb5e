import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { type CheckOptions, checkFile, type Entry } from "../../src/import/check.ts";
import type { ImportKind } from "../../src/import/kinds.ts";

export const clock = (): number => Date.parse("2025-06-10T12:00:00Z");

export function scratchFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), "foyer-import-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  return folder;
}

export function saved(content: string | Buffer): string {
  const path = join(scratchFolder(), "export.txt");
  writeFileSync(path, content);
  return path;
}

export async function read(kind: ImportKind, content: string | Buffer, options: Partial<CheckOptions> = {}) {
  const file = await checkFile(saved(content), kind, { clock, ...options });
  const entries: Entry[] = [];
  for await (const chunk of file.entries()) entries.push(...chunk);
  return { ...file, bodies: entries.map(({ body }) => body), lines: entries.map(({ line }) => line) };
}
