import { isDeepStrictEqual } from "node:util";
import { anyOf, type Db, jsonb } from "../platform/database/database.ts";
import { mergeSettings, type Settings, type SettingsPatch, withDefaults } from "./settings-schema.ts";
import { markRankingsStale } from "./stale-rankings.ts";
import { writeVersioned } from "./versions.ts";

async function readStored(db: Db, org: string): Promise<SettingsPatch> {
  const row = await db
    .selectFrom("organisations")
    .select("settings")
    .where("org", "=", org)
    .executeTakeFirst();
  return (row?.settings ?? {}) as SettingsPatch;
}

export async function readSettings(db: Db, org: string): Promise<Settings> {
  return withDefaults(await readStored(db, org));
}

export async function readSettingsOfMany(
  db: Db,
  orgs: string[],
): Promise<{ org: string; settings: Settings }[]> {
  const rows = await db
    .selectFrom("organisations")
    .select(["org", "settings"])
    .where("org", "=", anyOf(orgs))
    .execute();
  return rows.map(({ org, settings }) => ({ org, settings: withDefaults(settings) }));
}

export function changeSettings(db: Db, org: string, patch: SettingsPatch): Promise<Settings> {
  return db.transaction().execute(async (transaction) => {
    await writeVersioned(transaction, org, "access", async () => {
      const before = await readStored(transaction, org);
      const after = mergeSettings(before, patch);
      if (isDeepStrictEqual(before, after)) return 0;
      await transaction
        .updateTable("organisations")
        .set({ settings: jsonb(after) })
        .where("org", "=", org)
        .execute();
      await markRankingsStale(transaction, [org]);
      return 1;
    });
    return readSettings(transaction, org);
  });
}
