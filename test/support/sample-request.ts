import { z } from "zod";
import { ensure } from "../../src/platform/collections.ts";
import type { Route } from "../../src/platform/http/route.ts";

type Schema = z.core.JSONSchema.JSONSchema;

export interface Filling {
  /** The text for a field of this name. A path's `:id` is named after the segment before it. */
  textFor(name: string): string;
  /** The optional fields to fill in. */
  optional: string[];
}

function sampleOf(schema: Schema, name: string, filling: Filling): unknown {
  const choice = schema.anyOf?.[0] ?? schema.oneOf?.[0];
  if (choice) return sampleOf(choice, name, filling);
  if (schema.const !== undefined || schema.enum) return schema.const ?? schema.enum?.[0];
  switch (schema.type) {
    case "object":
      return Object.fromEntries(
        Object.entries(schema.properties ?? {})
          .filter(([key]) => schema.required?.includes(key) || filling.optional.includes(key))
          .map(([key, field]) => [key, sampleOf(field as Schema, key, filling)]),
      );
    case "array":
      return Array.from({ length: schema.minItems ?? 0 }, () =>
        sampleOf(schema.items as Schema, name, filling),
      );
    case "boolean":
      return true;
    case "integer":
    case "number":
      return Math.max(schema.minimum ?? 1, 1);
    default:
      return filling.textFor(name);
  }
}

const described = new WeakMap<z.ZodType, Schema>();

function sample(schema: z.ZodType | undefined, filling: Filling) {
  if (!schema) return {};
  const json = ensure(described, schema, () =>
    z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }),
  );
  const fields = sampleOf(json, "", filling) as Record<string, unknown>;
  const refusedFields = () => schema.safeParse(fields).error?.issues.map(({ path }) => path[0]) ?? [];
  // A JSON schema says nothing of refinements and conversions, so a field that is refused gets a few more tries.
  for (const [name, field] of Object.entries(json.properties ?? {})) {
    for (const value of [sampleOf({ ...(field as Schema), minItems: 1 }, name, filling), "true", "1"]) {
      if (refusedFields().includes(name)) fields[name] = value;
    }
  }
  return fields as Record<string, string>;
}

/** A well-formed request for any route, made from the route's own schemas. */
export function sampleRequest({ method, path, params, query, body }: Route, filling: Filling) {
  const filled = path.replace(/([^/]*)\/(?::(\w+)(?:\{[^}]*\})?\??|\*)/g, (_, before, name = "") => {
    const text =
      name === "id" ? filling.textFor(before) : (sample(params, filling)[name] ?? filling.textFor(name));
    return `${before}/${encodeURIComponent(text)}`;
  });
  const isForm = path.startsWith("/o/");
  const fields = sample(body, filling);
  return {
    method,
    path: `${filled}?${new URLSearchParams(sample(query, filling))}`,
    type: isForm ? "application/x-www-form-urlencoded" : "application/json",
    body: body && (isForm ? String(new URLSearchParams(fields)) : JSON.stringify(fields)),
  };
}
