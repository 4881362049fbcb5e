import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import type { PersonSummary } from "../../admin/people.ts";
import { recordName } from "../../catalog/records.ts";
import { text, unlessBlank } from "../../platform/fields.ts";
import { Field } from "../components.tsx";
import { checkbox } from "../forms.ts";
import { Check, NameField } from "./parts.tsx";

export const personForm = z.strictObject({
  name: recordName,
  email: unlessBlank(text(320)).transform((email) => email ?? null),
  admin: checkbox,
  guest: checkbox,
  bot: checkbox,
});

export function PersonFields({ person }: { person?: PersonSummary }): JSX.Element {
  return (
    <>
      <NameField value={person?.name} />
      <Field label="Email">
        <input
          name="email"
          inputmode="email"
          value={person?.email ?? ""}
          maxlength={320}
          autocomplete="off"
        />
      </Field>
      <Check
        name="admin"
        checked={person?.admin}
        label="Admin"
        hint="Manages access and settings. That alone opens no page."
      />
      <Check name="guest" checked={person?.guest} label="Guest" hint="Grants to everyone leave them out." />
      <Check name="bot" checked={person?.bot} label="Bot" hint="Their activity counts for nothing." />
    </>
  );
}
