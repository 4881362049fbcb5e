import { existsSync } from "node:fs";
import { stat } from "node:fs/promises";
import { join, resolve } from "node:path";
import { Command } from "commander";
import type { Installation } from "../backup/backup.ts";
import type { Write } from "../backup/file.ts";
import { type Config, readConfig, usesDataFolder } from "../platform/config.ts";
import { isFolderInUse } from "../platform/folder-lock.ts";
import { send } from "./operator-commands.ts";
import { exitOnSignals } from "./signals.ts";

/** Nothing is migrated: a backup must not change its source, and a restore begins with the backup's schema. */
async function withInstallation<Result>(
  config: Config,
  work: (installation: Installation) => Promise<Result>,
): Promise<Result> {
  // Loaded here, so that the other commands start quickly.
  const [{ CONSUMERS }, { openStores }, { createLog }] = await Promise.all([
    import("./consumers.ts"),
    import("../platform/stores.ts"),
    import("../platform/log.ts"),
  ]);
  const stores = await openStores(config, createLog("silent"), { migrate: false });
  return work({ ...stores, config, subscriptions: CONSUMERS }).finally(stores.close);
}

async function download(write: Write): Promise<void> {
  const { body } = await send("POST", "backup");
  async function* bytes(): AsyncGenerator<Uint8Array> {
    try {
      yield* body ?? [];
    } catch (cause) {
      throw new Error("The service broke off the backup. Its log has the cause.", { cause });
    }
  }
  await write(bytes());
}

/** Only one process can open embedded stores, so a running service is asked instead. */
async function backUpWhereTheDataIs(write: Write): Promise<void> {
  if (process.env.FOYER_URL) return download(write);
  const config = readConfig(process.env);
  const folder = resolve(config.FOYER_DATA_DIR);
  if (usesDataFolder(config)) {
    // Opening the stores would create them.
    const missing = Object.entries({ database: config.DATABASE_URL, warehouse: config.CLICKHOUSE_URL }).find(
      ([store, server]) => !server && !existsSync(join(folder, store)),
    );
    if (missing)
      throw new Error(
        `${folder} holds no ${missing[0]}. Give this command the service's settings, or FOYER_URL.`,
      );
    if (await isFolderInUse(folder)) return download(write);
  }
  const { backUp } = await import("../backup/backup.ts");
  await withInstallation(config, async (installation) => write(await backUp(installation)));
}

export function backupCommand(): Command {
  return new Command("backup")
    .summary("write the whole installation to one file")
    .description(
      "Write the whole installation to one file, while the service runs or not. Give it the service's settings, or FOYER_URL and FOYER_ROOT_KEY",
    )
    .argument("<file>", "the file to write, such as foyer.tar.gz; only its owner can read it")
    .option("--overwrite", "replace the file if it exists, once the new backup is whole")
    .action(async (path: string, { overwrite = false }: { overwrite?: boolean }) => {
      exitOnSignals();
      const { saveBackup } = await import("../backup/file.ts");
      const { startedAt } = await saveBackup(path, { overwrite }, backUpWhereTheDataIs);
      const megabytes = ((await stat(path)).size / 1e6).toFixed(1);
      console.log(`${path} (${megabytes} MB) holds all that was acknowledged before ${startedAt}.`);
    });
}

export function restoreCommand(): Command {
  return new Command("restore")
    .summary("fill an empty installation from a backup")
    .description("Fill the empty stores that the settings name from a backup, and migrate them")
    .argument("<file>", "a file that foyer backup wrote")
    .option("--check", "only read the file through, and say whether this release can restore it")
    .action(async (path: string, { check }: { check?: boolean }) => {
      const { verify } = await import("../backup/file.ts");
      const manifest = await verify(path);
      const backup = `the backup of ${manifest.startedAt}, made by Foyer ${manifest.release}`;
      if (check) return console.log(`${path} is whole: ${backup}.`);
      const { restore } = await import("../backup/restore.ts");
      const warnings = await withInstallation(readConfig(process.env), (installation) =>
        restore(installation, path, manifest),
      );
      for (const warning of warnings) console.error(warning);
      console.log(`Restored ${backup}. Start foyer serve with the same settings.`);
    });
}
