import { z } from "zod";
import { id } from "../../platform/fields.ts";
import { API, route } from "../../platform/http/route.ts";
import type { Services } from "../services.ts";
import type { Feature } from "./feature.ts";

export function qaFeature({ guards }: Services): Feature {
  return {
    routes: [
      route({
        method: "GET",
        path: `${API}/me`,
        summary: "The calling person",
        guard: guards.person,
        returns: z.object({ id, name: z.string() }),
        handle: async ({ caller: { viewer } }) => ({ id: viewer.person.id, name: viewer.person.name }),
      }),
    ],
  };
}
