import { z } from "zod";
import { id, listOf } from "../platform/fields.ts";
import { DEFAULT_DUPLICATES, duplicates } from "./duplicate-settings.ts";
import { PRIVILEGE_PRESETS, privileges, privilegesPatch } from "./privilege-settings.ts";

const weight = z.number().min(0).max(1000);

const boost = (title: string, description: string) =>
  z.number().min(1).max(10_000).meta({ title, description });

const ranking = z.strictObject({
  halfLifeHours: z
    .number()
    .min(0.25)
    .max(8760)
    .meta({ title: "Half-life in hours", description: "Activity this old counts half as much." }),
  viewerWeight: weight.meta({ title: "Points for a viewer", description: "Once a day for each person." }),
  likeWeight: weight.meta({ title: "Points for a like" }),
  commenterWeight: weight.meta({
    title: "Points for a commenter",
    description: "Once a day for each person.",
  }),
  excludedSpaces: listOf(id, 5000),
  personalOrder: z.boolean().meta({
    title: "Personal order",
    description:
      "Reorders the trending pages by what each person tends to read. Off, everyone gets the shared order.",
  }),
  momentumShare: z.number().min(0).max(1).meta({
    title: "Share of momentum",
    description: "How far the personal order follows the last minutes (1) and not the shared score (0).",
  }),
  agePenalty: z.number().min(0).max(2).meta({
    title: "Age penalty",
    description: "How much the personal order prefers young pages. At 0, age plays no part.",
  }),
  alikeBoost: boost(
    "Boost for people who read alike",
    "For readers whose taste matches exactly; a fifth of a match gives its fifth root. 1 is none.",
  ),
  authorBoost: boost("Boost for a favourite author", "Multiplies the page's score. 1 is none."),
  spaceBoost: boost("Boost for a favourite space", "Multiplies the page's score. 1 is none."),
  sinceLastVisitBoost: boost(
    "Boost for a new page",
    "For pages written since the person last read one. 1 is none.",
  ),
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

const allowPublic = z.boolean().meta({
  title: "Allow public spaces",
  description: "Lets a space be opened to signed-out visitors. Turning it off suspends every such grant.",
});

const fanOutLimit = z.int().min(0).max(1_000_000_000).meta({
  title: "Fan-out limit",
  description:
    "What a person with more followers than this writes is merged into feeds as they are read, and not copied to each. Feeds look the same either way.",
});

/** A read history is rebuilt from the events of this many days. */
const LEAST_RETENTION_DAYS = 120;

const retentionDays = z
  .int()
  .min(0)
  .max(3650)
  .refine(
    (days) => days === 0 || days >= LEAST_RETENTION_DAYS,
    `must be 0, or ${LEAST_RETENTION_DAYS} or more`,
  )
  .meta({
    title: "Days to keep activity",
    description: `Older views, likes, impressions and searches are deleted from analytics for good. At least ${LEAST_RETENTION_DAYS}; 0 keeps everything.`,
  });

export const settingsSchema = z.strictObject({
  allowPublic,
  embedOrigins,
  fanOutLimit,
  retentionDays,
  ranking,
  duplicates,
  privileges,
});
export type Settings = z.infer<typeof settingsSchema>;

export const settingsPatch = settingsSchema
  .extend({ ranking: ranking.partial(), duplicates: duplicates.partial(), privileges: privilegesPatch })
  .partial();
export type SettingsPatch = z.infer<typeof settingsPatch>;

const DEFAULTS: Settings = {
  allowPublic: false,
  embedOrigins: [],
  fanOutLimit: 10_000,
  retentionDays: 0,
  ranking: {
    halfLifeHours: 6,
    viewerWeight: 1,
    likeWeight: 3,
    commenterWeight: 5,
    excludedSpaces: [],
    personalOrder: true,
    momentumShare: 0.9,
    agePenalty: 0.4,
    alikeBoost: 150,
    authorBoost: 1.5,
    spaceBoost: 1.5,
    sinceLastVisitBoost: 2,
  },
  duplicates: DEFAULT_DUPLICATES,
  privileges: PRIVILEGE_PRESETS.team,
};

export function mergeSettings<Base extends SettingsPatch>(base: Base, patch: SettingsPatch): Base {
  return {
    ...base,
    ...patch,
    ranking: { ...base.ranking, ...patch.ranking },
    duplicates: { ...base.duplicates, ...patch.duplicates },
    privileges: { ...base.privileges, ...patch.privileges },
  };
}

/** Only what an admin changed is stored, so the rest follows the defaults of the running version. */
export function withDefaults(stored: unknown): Settings {
  return mergeSettings(DEFAULTS, (stored ?? {}) as SettingsPatch);
}
