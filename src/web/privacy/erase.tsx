import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import { acting } from "../../audit/actor.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { ADMIN, FORM, params, recordPath } from "../admin/common.ts";
import { Dialog } from "../admin/parts.tsx";
import type { PageGuards, SignedIn } from "../guards.ts";
import { orgPath } from "../paths.ts";
import { redirect } from "../responses.ts";

export function EraseDialog({
  caller,
  person,
}: {
  caller: SignedIn;
  person: { id: string; name: string };
}): JSX.Element {
  return (
    <Dialog
      label="Erase"
      title={`Erase ${person.name}?`}
      submit="Erase for good"
      tone="danger"
      action={`${recordPath(caller, "user", person.id)}/erase`}
    >
      <p>
        Their history, groups and grants go, and what they wrote becomes anonymous. A sync will not bring them
        back. To lock them out and keep their data, deactivate them instead.
      </p>
      <label class="row">
        <input type="checkbox" name="understood" value="yes" required />I know that this cannot be undone
      </label>
    </Dialog>
  );
}

export function erasePageRoute(catalog: Catalog, guards: PageGuards): Route {
  return route({
    ...FORM,
    path: `${ADMIN}/people/:id/erase`,
    summary: "Erase a person",
    guard: guards.admin,
    params,
    body: z.strictObject({ understood: z.literal("yes", "must be ticked") }),
    async handle({ caller, params }) {
      await catalog.delete(acting(caller), "user", params.id, { manager: "foyer" });
      return redirect(orgPath(caller, "/admin/people"));
    },
  });
}
