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

const origin = z
  .string()
  .max(300)
  .refine(
    (value) => /^https?:\/\/[^*]+$/.test(value) && URL.parse(value)?.origin === value,
    "must be an origin in small letters, without a path or a wildcard, such as https://wiki.example.com",
  );

const embedOrigins = listOf(origin, 100).meta({
  title: "Sites that may embed Foyer",
  description:
    "Origins such as https://wiki.example.com, whose pages may record views and show the home list.",
});

export const settingsSchema = z.strictObject({ allowPublic: z.boolean(), embedOrigins, ranking, privileges });
export type Settings = z.infer<typeof settingsSchema>;

export const settingsPatch = settingsSchema
  .extend({ ranking: ranking.partial(), privileges: privilegesPatch })
  .partial();
export type SettingsPatch = z.infer<typeof settingsPatch>;

const DEFAULTS: Settings = {
  allowPublic: false,
  embedOrigins: [],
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
