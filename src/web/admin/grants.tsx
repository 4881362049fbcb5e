import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import { previewGrants } from "../../admin/grant-impact.ts";
import { changeSpace, readSpace, type SpaceDetail } from "../../admin/spaces.ts";
import { type NamedSubject, readNames } from "../../admin/subjects.ts";
import { type Grant, MAX_GRANTS, ROLES, subject } from "../../catalog/records.ts";
import { listOf } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { HiddenFields, Notice } from "../components.tsx";
import type { SignedIn } from "../guards.ts";
import { orgPath } from "../paths.ts";
import { html, redirect } from "../responses.ts";
import { ADMIN, type AdminPageServices, FORM, inWords, params, recordPath, savedQuery } from "./common.ts";
import { AdminFrame } from "./frame.tsx";
import { GrantReview, highestRoles, keepsAdminRole } from "./grant-review.tsx";
import { Management, RecordActions } from "./management.tsx";
import { Saved, Subject, subjectName } from "./parts.tsx";
import { findField, Picker } from "./picker.tsx";

/** The form carries the whole draft from step to step, so the server keeps nothing between them. */
const draftForm = z.strictObject({
  "subject[]": listOf(subject, MAX_GRANTS).default([]),
  "role[]": listOf(z.enum([...ROLES, "none"]), MAX_GRANTS).default([]),
  revision: z.string().max(100),
  find: findField,
  add: subject.optional(),
  step: z.enum(["review", "save"]).optional(),
});

function draftOf(form: z.infer<typeof draftForm>): Grant[] {
  const kept = form["subject[]"].flatMap((subject, index) => {
    const role = form["role[]"][index] ?? "none";
    return role === "none" ? [] : [{ subject, role }];
  });
  const grants: Grant[] = form.add ? [{ subject: form.add, role: "reader" }, ...kept] : kept;
  return [...highestRoles(grants)].map(([subject, role]) => ({ subject, role }));
}

function SpaceFrame({
  caller,
  space,
  children,
}: {
  caller: SignedIn;
  space: SpaceDetail;
  children?: Child;
}): JSX.Element {
  const record = { caller, kind: "space", record: space } as const;
  const actions = (
    <>
      <a class="button quiet" href={orgPath(caller, "/admin/pages", { space: space.id })}>
        Restricted pages
      </a>
      <RecordActions
        {...record}
        consequence="Its grants are removed, and nobody sees its pages, questions or posts until it is restored."
      />
    </>
  );
  return (
    <AdminFrame
      caller={caller}
      current="/admin/spaces"
      title={space.name}
      lead={`Space · ${space.id}`}
      actions={actions}
    >
      <Management {...record} />
      {children}
    </AdminFrame>
  );
}

interface EditorProps {
  services: AdminPageServices;
  caller: SignedIn;
  space: SpaceDetail;
  grants: (Grant & NamedSubject)[];
  /** Absent until the form has been sent once. */
  form?: z.infer<typeof draftForm>;
}

function GrantEditor({ services, caller, space, grants, form }: EditorProps): JSX.Element {
  const isEditable = space.managedBy === "foyer" && !space.deleted;
  const roleOf = (grant: Grant & NamedSubject) => (
    <>
      <HiddenFields values={{ "subject[]": grant.subject }} />
      <select name="role[]" aria-label={`Role of ${subjectName(grant)}`}>
        {ROLES.map((role) => (
          <option value={role} selected={role === grant.role}>
            {inWords(role)}
          </option>
        ))}
        <option value="none">Remove</option>
      </select>
    </>
  );
  return (
    <form method="post" action={recordPath(caller, "space", space.id)}>
      <h2>Grants</h2>
      <p class="muted">
        Readers see the space, writers also ask and answer, and admins also moderate and change these grants.
      </p>
      {form && <Notice>Nothing is saved until you have reviewed your changes.</Notice>}
      {isEditable && (
        <Picker
          services={services}
          caller={caller}
          kind="grantee"
          name="add"
          q={form?.add ? undefined : form?.find}
          label="Add a person, a group or everyone"
        />
      )}
      <ul class="entries">
        {grants.map((grant) => (
          <li>
            <Subject of={grant} caller={caller} />
            {isEditable ? roleOf(grant) : inWords(grant.role)}
          </li>
        ))}
        {grants.length === 0 && <li class="muted">No grants, so nobody can read this space.</li>}
      </ul>
      <HiddenFields values={{ revision: form?.revision ?? space.revision }} />
      {isEditable && (
        <button type="submit" class="primary" name="step" value="review">
          Review changes
        </button>
      )}
    </form>
  );
}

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
