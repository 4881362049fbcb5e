import { z } from "zod";
import type { Guards } from "../../identity/guards.ts";
import { id } from "../../platform/fields.ts";
import { API } from "../../platform/http/route.ts";
import type { AdminServices } from "../authority.ts";

export type RouteServices = AdminServices & { guards: Guards };

export const ADMIN = `${API}/admin`;
export const params = z.object({ id });

/** Room for 5,000 grants or members with long ids. */
export const maxBodyBytes = 4 * 2 ** 20;
