import { z } from "zod";
import { id, listOf } from "../platform/fields.ts";
import { PRIVILEGE_PRESETS, privileges, privilegesPatch } from "./privilege-settings.ts";

const weight = z.number().min(0).max(1000);

const ranking = z.strictObject({
  halfLifeHours: z.number().min(0.25).max(8760),
  viewerWeight: weight,
  likeWeight: weight,
  commenterWeight: weight,
  excludedSpaces: listOf(id, 5000),
});

export const settingsSchema = z.strictObject({ allowPublic: z.boolean(), ranking, privileges });
export type Settings = z.infer<typeof settingsSchema>;

export const settingsPatch = settingsSchema
  .extend({ ranking: ranking.partial(), privileges: privilegesPatch })
  .partial();
export type SettingsPatch = z.infer<typeof settingsPatch>;

const DEFAULTS: Settings = {
  allowPublic: false,
  ranking: { halfLifeHours: 6, viewerWeight: 1, likeWeight: 3, commenterWeight: 5, excludedSpaces: [] },
  privileges: PRIVILEGE_PRESETS.team,
};

export function mergeSettings<Base extends SettingsPatch>(base: Base, patch: SettingsPatch): Base {
  return {
    ...base,
    ...patch,
    ranking: { ...base.ranking, ...patch.ranking },
    privileges: { ...base.privileges, ...patch.privileges },
  };
}

/** Only what an admin changed is stored, so the rest follows the defaults of the running version. */
export function withDefaults(stored: unknown): Settings {
  return mergeSettings(DEFAULTS, (stored ?? {}) as SettingsPatch);
}
