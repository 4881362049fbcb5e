import { z } from "zod";
import { listOf } from "../platform/fields.ts";
import { caseless, isRecord, ScimProblem, withoutSchema } from "./protocol.ts";

export function patchBody(maxOperations: number) {
  const operation = caseless({
    op: z
      .string()
      .toLowerCase()
      .pipe(z.enum(["add", "remove", "replace"])),
    path: z.string().max(1000).optional(),
    value: z.unknown().optional(),
  });
  return caseless({ Operations: listOf(operation, maxOperations) });
}

export type PatchBody = z.infer<ReturnType<typeof patchBody>>;

/** One change to `attribute[filter].part`. */
export interface Operation {
  op: "add" | "remove" | "replace";
  attribute: string;
  filter: string | undefined;
  part: string | undefined;
  value: unknown;
}

const PATH = /^([a-z][\w-]*)(?:\[(.+)\])?(?:\.([a-z$][\w-]*))?$/i;

/** Gives every operation a path. Those on extensions are left out, as Foyer keeps none. */
export function operationsOf({ Operations }: PatchBody): Operation[] {
  return Operations.flatMap(({ op, path, value }) => {
    if (path) return located(op, path, value);
    if (op === "remove") throw new ScimProblem("noTarget", "path: is needed to remove something.");
    if (!isRecord(value))
      throw new ScimProblem("invalidValue", "value: must be an object when there is no path.");
    return Object.entries(value).flatMap(([name, field]) => located(op, name, field));
  });
}

function located(op: Operation["op"], fullPath: string, value: unknown): Operation[] {
  const path = withoutSchema(fullPath);
  if (/^urn:/i.test(path)) return [];
  const [, attribute, filter, part] = PATH.exec(path) ?? [];
  if (!attribute) throw new ScimProblem("invalidPath", `path: "${path.slice(0, 200)}" names no attribute.`);
  return [{ op, attribute, filter, part, value }];
}
