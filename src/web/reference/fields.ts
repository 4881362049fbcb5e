import type { Schema } from "../../platform/http/openapi.ts";

export interface FieldRow {
  /** Such as `items[].space.id`. */
  name: string;
  type: string;
  required: boolean;
  notes: string;
}

const choicesOf = (schema: Schema): Schema[] => schema.anyOf ?? schema.oneOf ?? [];
const entryOf = (schema: Schema): Schema => (schema.items ?? {}) as Schema;

function typeOf(schema: Schema): string {
  const values = schema.const === undefined ? schema.enum : [schema.const];
  if (values) return values.map((value) => JSON.stringify(value)).join(" or ");
  if (!schema.type) return [...new Set(choicesOf(schema).map(typeOf))].join(" or ") || "any";
  return [schema.type]
    .flat()
    .map((type) => (type === "array" ? `list of ${typeOf(entryOf(schema))}` : type))
    .join(" or ");
}

function notesOn({ description, format, maxLength, maxItems, minimum, maximum, ...schema }: Schema): string {
  const hasRange = minimum !== undefined && maximum !== undefined && maximum < Number.MAX_SAFE_INTEGER;
  return [
    description,
    format && `Format: ${format}.`,
    maxLength && `At most ${maxLength} characters.`,
    maxItems && `At most ${maxItems} entries.`,
    hasRange && `From ${minimum} to ${maximum}.`,
    schema.default !== undefined && `Default: ${JSON.stringify(schema.default)}.`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** Every field of a schema, at any depth. */
export function fieldRows(schema: Schema, path = ""): FieldRow[] {
  const own = Object.entries((schema.properties ?? {}) as Record<string, Schema>).flatMap(([key, field]) => {
    const name = path ? `${path}.${key}` : key;
    const required = schema.required?.includes(key) ?? false;
    return [{ name, type: typeOf(field), required, notes: notesOn(field) }, ...fieldRows(field, name)];
  });
  return [
    ...own,
    ...(schema.items ? fieldRows(entryOf(schema), `${path}[]`) : []),
    ...choicesOf(schema).flatMap((choice) => fieldRows(choice, path)),
  ];
}
