import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import { changeAccess } from "../../admin/records.ts";
import { readNames } from "../../admin/subjects.ts";
import { acting } from "../../audit/actor.ts";
import { PRIVILEGE_PRESETS } from "../../catalog/privilege-settings.ts";
import { flattenSettings, putSettings, readSettings } from "../../catalog/settings.ts";
import { settingsPatch } from "../../catalog/settings-schema.ts";
import { id } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { parseOrRefuse } from "../../platform/problem.ts";
import type { SignedIn } from "../guards.ts";
import { orgPath } from "../paths.ts";
import { html, redirect } from "../responses.ts";
import { ADMIN, type AdminPageServices, FORM, savedQuery } from "./common.ts";
import { AdminFrame } from "./frame.tsx";
import { Entity, Saved } from "./parts.tsx";
import { findField, Picker } from "./picker.tsx";
import { patchFrom, SECTIONS, SettingField } from "./settings-form.tsx";

const PATH = "/admin/settings";
const EXCLUDED = "excluded-spaces";

interface ExcludedProps {
  services: AdminPageServices;
  caller: SignedIn;
  spaces: string[];
  query: { find?: string; saved?: string };
}

async function ExcludedSpaces({ services, caller, spaces, query }: ExcludedProps): Promise<JSX.Element> {
  const nameOf = await readNames(
    services.db,
    caller.org,
    spaces.map((space) => `space:${space}`),
  );
  return (
    <form id={EXCLUDED} class="settings" method="post" action={orgPath(caller, `${PATH}/${EXCLUDED}`)}>
      <h2>Excluded spaces</h2>
      <p class="muted">Their pages are left off the home page. Who may open them does not change.</p>
      {query.saved === EXCLUDED && <Saved query={query} />}
      <Picker
        services={services}
        caller={caller}
        kind="space"
        name="add"
        q={query.find}
        label="Exclude a space"
      />
      <ul class="entries">
        {spaces.map((space) => (
          <li>
            <Entity name={nameOf(`space:${space}`).name ?? space} detail={space} />
            <button type="submit" class="quiet" name="remove" value={space}>
              Include again
            </button>
          </li>
        ))}
      </ul>
    </form>
  );
}

export function settingsRoutes(services: AdminPageServices): Route[] {
  const { db, catalog, guards } = services;
  const backTo = (caller: SignedIn, section: string, query: Record<string, string | undefined>) =>
    redirect(`${orgPath(caller, PATH, query)}#${section}`);

  return [
    route({
      method: "GET",
      path: `${ADMIN}/settings`,
      summary: "The organisation's settings",
      guard: guards.admin,
      query: savedQuery.extend({ find: findField }),
      async handle({ caller, query }) {
        const stored = await readSettings(db, caller.org);
        const values = flattenSettings(stored);
        return html(
          <AdminFrame
            caller={caller}
            current={PATH}
            title="Settings"
            lead="They apply to the whole organisation."
          >
            {SECTIONS.map(({ name, title, description, settings }) => (
              <>
                <form
                  id={name}
                  class="settings"
                  method="post"
                  action={orgPath(caller, PATH, { section: name })}
                >
                  <h2>{title}</h2>
                  {description && <p class="muted">{description}</p>}
                  {query.saved === name && <Saved query={query} />}
                  <div class="fields">
                    {settings.map((setting) => (
                      <SettingField setting={setting} value={values[setting.name]} />
                    ))}
                  </div>
                  <div class="row">
                    <button type="submit" class="primary" aria-label={`Save ${title}`}>
                      Save
                    </button>
                    {name === "privileges" &&
                      Object.keys(PRIVILEGE_PRESETS).map((preset) => (
                        <button type="submit" name="preset" value={preset} formnovalidate>
                          Use the {preset} preset
                        </button>
                      ))}
                  </div>
                </form>
                {name === "ranking" && (
                  <ExcludedSpaces
                    services={services}
                    caller={caller}
                    spaces={stored.ranking.excludedSpaces}
                    query={query}
                  />
                )}
              </>
            ))}
          </AdminFrame>,
        );
      },
    }),
    route({
      ...FORM,
      path: `${ADMIN}/settings`,
      summary: "Save a section of the settings",
      guard: guards.admin,
      query: z.object({ section: z.enum(SECTIONS.map(({ name }) => name)).default("general") }),
      body: z.record(z.string(), z.string()),
      async handle({ caller, query: { section }, body }) {
        const patch = body.preset ? { privileges: { preset: body.preset } } : patchFrom(body);
        await catalog.changeSettings(acting(caller), parseOrRefuse(settingsPatch, patch, "settings"));
        return backTo(caller, section, { saved: section });
      },
    }),
    route({
      ...FORM,
      path: `${ADMIN}/settings/${EXCLUDED}`,
      summary: "Find, exclude or include a space",
      guard: guards.admin,
      body: z.strictObject({ find: findField, add: id.optional(), remove: id.optional() }),
      async handle({ caller, body: { find, add, remove } }) {
        if (!add && !remove) return backTo(caller, EXCLUDED, { find });
        await changeAccess(services, caller, async (writing) => {
          const spaces = new Set(
            (await readSettings(writing.transaction, writing.org)).ranking.excludedSpaces,
          );
          if (add) spaces.add(add);
          if (remove) spaces.delete(remove);
          return putSettings(
            writing,
            parseOrRefuse(settingsPatch, { ranking: { excludedSpaces: [...spaces] } }, "settings"),
          );
        });
        return backTo(caller, EXCLUDED, { saved: EXCLUDED });
      },
    }),
  ];
}
