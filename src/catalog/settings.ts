import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { anyOf, type Db, jsonb } from "../platform/database/database.ts";
import { id, listOf } from "../platform/fields.ts";
import { markRankingsStale } from "./stale-rankings.ts";
import { writeVersioned } from "./versions.ts";

const weight = z.number().min(0).max(1000);

const ranking = z.strictObject({
  halfLifeHours: z.number().min(0.25).max(8760),
  viewerWeight: weight,
  likeWeight: weight,
  commenterWeight: weight,
  excludedSpaces: listOf(id, 5000),
});

export const settingsSchema = z.strictObject({ allowPublic: z.boolean(), ranking });
export type Settings = z.infer<typeof settingsSchema>;

export const settingsPatch = settingsSchema.extend({ ranking: ranking.partial() }).partial();
export type SettingsPatch = z.infer<typeof settingsPatch>;

const DEFAULTS: Settings = {
  allowPublic: false,
  ranking: { halfLifeHours: 6, viewerWeight: 1, likeWeight: 3, commenterWeight: 5, excludedSpaces: [] },
};

function merge<Base extends SettingsPatch>(base: Base, patch: SettingsPatch): Base {
  return { ...base, ...patch, ranking: { ...base.ranking, ...patch.ranking } };
}

/** Only what an admin changed is stored, so the rest follows the defaults of the running version. */
export function withDefaults(stored: unknown): Settings {
  return merge(DEFAULTS, (stored ?? {}) as SettingsPatch);
}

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
      const after = merge(before, patch);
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
