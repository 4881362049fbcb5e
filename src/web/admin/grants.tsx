import { previewGrants } from "../../admin/grant-impact.ts";
import { changeSpace, readSpace } from "../../admin/spaces.ts";
import { readNames } from "../../admin/subjects.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { HiddenFields, Notice } from "../components.tsx";
import { orgPath } from "../paths.ts";
import { html, redirect } from "../responses.ts";
import { ADMIN, type AdminPageServices, FORM, params, recordPath, savedQuery } from "./common.ts";
import { draftForm, draftOf, GrantEditor, SpaceFrame } from "./grant-editor.tsx";
import { GrantReview, keepsAdminRole } from "./grant-review.tsx";
import { Saved } from "./parts.tsx";

export function grantRoutes(services: AdminPageServices): Route[] {
  const { db, guards } = services;
  return [
    route({
      method: "GET",
      path: `${ADMIN}/spaces/:id`,
      summary: "A space and its grants",
      guard: guards.spaceAdmin,
      params,
      query: savedQuery,
      async handle({ caller, params, query }) {
        const space = await readSpace(db, caller, params.id);
        return html(
          <SpaceFrame caller={caller} space={space}>
            <Saved query={query} />
            <GrantEditor services={services} caller={caller} space={space} grants={space.grants} />
          </SpaceFrame>,
        );
      },
    }),
    route({
      ...FORM,
      path: `${ADMIN}/spaces/:id`,
      summary: "Edit, review or save a space's grants",
      guard: guards.spaceAdmin,
      params,
      body: draftForm,
      async handle({ caller, params, body: form }) {
        const space = await readSpace(db, caller, params.id);
        const draft = draftOf(form);
        const path = recordPath(caller, "space", space.id);
        const isStale = form.revision !== space.revision;
        if (form.step === "save" && !isStale) {
          await changeSpace(services, caller, space.id, { grants: draft, revision: form.revision });
          return redirect(keepsAdminRole(caller, draft) ? `${path}?saved=1` : orgPath(caller));
        }

        const nameOf = await readNames(
          db,
          caller.org,
          [...space.grants, ...draft].map(({ subject }) => subject),
        );
        if (!form.step || space.deleted) {
          const grants = space.deleted ? [] : draft.map((grant) => ({ ...grant, ...nameOf(grant.subject) }));
          return html(
            <SpaceFrame caller={caller} space={space}>
              <GrantEditor services={services} caller={caller} space={space} grants={grants} form={form} />
            </SpaceFrame>,
          );
        }

        const impact = await previewGrants(db, caller, space.id, draft);
        return html(
          <SpaceFrame caller={caller} space={space}>
            <h2>Review your changes</h2>
            {isStale && (
              <Notice tone="danger">
                Someone else changed this space while you were editing, and nothing of yours is saved yet.
                Below is what your version would do to theirs. You can also{" "}
                <a href={path}>start again from theirs</a>.
              </Notice>
            )}
            <GrantReview
              caller={caller}
              stored={space.grants}
              draft={draft}
              impact={impact}
              nameOf={nameOf}
            />
            <form class="row" method="post" action={path}>
              <HiddenFields values={{ revision: space.revision }} />
              {draft.map(({ subject, role }) => (
                <HiddenFields values={{ "subject[]": subject, "role[]": role }} />
              ))}
              <button type="submit" class="primary" name="step" value="save">
                Save grants
              </button>
              <button type="submit">Keep editing</button>
              <a class="button quiet" href={path}>
                Discard
              </a>
            </form>
          </SpaceFrame>,
          isStale ? 409 : 200,
        );
      },
    }),
  ];
}
