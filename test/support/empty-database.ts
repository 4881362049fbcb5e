import { existsSync } from "node:fs";
import { mkdir, mkdtemp, readFile, rename, rm } from "node:fs/promises";
import { resolve } from "node:path";

/** Creating an embedded database takes seconds and copying one does not, so one is kept for all test files. */
export default async function setup() {
  const { version } = JSON.parse(await readFile("node_modules/@electric-sql/pglite/package.json", "utf8"));
  const folder = resolve(`node_modules/.cache/empty-pglite-${version}`);
  if (!existsSync(folder)) {
    await mkdir("node_modules/.cache", { recursive: true });
    const draft = await mkdtemp(folder);
    const { PGlite } = await import("@electric-sql/pglite");
    await (await PGlite.create(draft)).close();
    // Another run may have got there first.
    await rename(draft, folder).catch(() => rm(draft, { recursive: true }));
  }
  process.env.FOYER_TEST_EMPTY_DATABASE = folder;
}
