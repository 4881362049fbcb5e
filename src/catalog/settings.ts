import { isDeepStrictEqual } from "node:util";
import { audit, differences } from "../audit/audit.ts";
import { anyOf, type Db, jsonb } from "../platform/database/database.ts";
import type { CatalogWriting } from "./management.ts";
import { mergeSettings, type Settings, type SettingsPatch, withDefaults } from "./settings-schema.ts";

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

/** Sections become dotted names, such as `ranking.likeWeight`. */
export function flattenSettings(settings: object, prefix = ""): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(settings).flatMap(([name, value]) =>
      value && typeof value === "object" && !Array.isArray(value)
        ? Object.entries(flattenSettings(value, `${prefix}${name}.`))
        : [[prefix + name, value]],
    ),
  );
}

export async function putSettings(writing: CatalogWriting, patch: SettingsPatch): Promise<number> {
  const { transaction, org } = writing;
  const before = await readStored(transaction, org);
  const after = mergeSettings(before, patch);
  if (isDeepStrictEqual(before, after)) return 0;
  await transaction
    .updateTable("organisations")
    .set({ settings: jsonb(after) })
    .where("org", "=", org)
    .execute();
  const changed = differences(flattenSettings(withDefaults(before)), flattenSettings(withDefaults(after)));
  if (changed) await audit(transaction, writing, [{ action: "settings.changed", ...changed }]);
  return 1;
}
