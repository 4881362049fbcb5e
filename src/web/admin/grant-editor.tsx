import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import type { SpaceDetail } from "../../admin/spaces.ts";
import type { NamedSubject } from "../../admin/subjects.ts";
import { type Grant, MAX_GRANTS, ROLES, subject } from "../../catalog/records.ts";
import { listOf } from "../../platform/fields.ts";
import { HiddenFields, Notice } from "../components.tsx";
import type { SignedIn } from "../guards.ts";
import { orgPath } from "../paths.ts";
import { type AdminPageServices, inWords, recordPath } from "./common.ts";
import { AdminFrame } from "./frame.tsx";
import { highestRoles } from "./grant-review.tsx";
import { Management, RecordActions } from "./management.tsx";
import { Subject, subjectName } from "./parts.tsx";
import { findField, Picker } from "./picker.tsx";

/** The form carries the whole draft from step to step, so the server keeps nothing between them. */
export const draftForm = z.strictObject({
  "subject[]": listOf(subject, MAX_GRANTS).default([]),
  "role[]": listOf(z.enum([...ROLES, "none"]), MAX_GRANTS).default([]),
  revision: z.string().max(100),
  find: findField,
  add: subject.optional(),
  step: z.enum(["review", "save"]).optional(),
});

export function draftOf(form: z.infer<typeof draftForm>): Grant[] {
  const kept = form["subject[]"].flatMap((subject, index) => {
    const role = form["role[]"][index] ?? "none";
    return role === "none" ? [] : [{ subject, role }];
  });
  const grants: Grant[] = form.add ? [{ subject: form.add, role: "reader" }, ...kept] : kept;
  return [...highestRoles(grants)].map(([subject, role]) => ({ subject, role }));
}

export function SpaceFrame({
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

export function GrantEditor({ services, caller, space, grants, form }: EditorProps): JSX.Element {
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
