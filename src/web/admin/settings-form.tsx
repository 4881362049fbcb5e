import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import { settingsSchema } from "../../catalog/settings-schema.ts";
import { Field, HiddenFields } from "../components.tsx";
import { inWords } from "./common.ts";
import { Check } from "./parts.tsx";

type Schema = z.core.JSONSchema.JSONSchema;

interface Setting {
  /** Dotted, such as `ranking.likeWeight`. */
  name: string;
  schema: Schema;
}

export interface Section {
  name: string;
  title: string;
  description: string | undefined;
  settings: Setting[];
}

const membersOf = (schema: Schema, prefix = ""): Setting[] =>
  Object.entries(schema.properties ?? {}).map(([name, member]) => ({
    name: prefix + name,
    schema: member as Schema,
  }));

const WITH_OWN_EDITOR = "ranking.excludedSpaces";

function settingsIn({ name, schema }: Setting): Setting[] {
  if (schema.type === "object") return membersOf(schema, `${name}.`).flatMap(settingsIn);
  return name === WITH_OWN_EDITOR ? [] : [{ name, schema }];
}

const TOP = membersOf(z.toJSONSchema(settingsSchema, { unrepresentable: "any" }));
const isSection = ({ schema }: Setting): boolean => schema.type === "object";

/** Derived from the schema, so a new setting appears by itself, labelled by its `title` and `description`. */
export const SECTIONS: Section[] = [
  {
    name: "general",
    title: "General",
    description: undefined,
    settings: TOP.filter((top) => !isSection(top)).flatMap(settingsIn),
  },
  ...TOP.filter(isSection).map((top) => ({
    name: top.name,
    title: top.schema.title ?? inWords(top.name),
    description: top.schema.description,
    settings: settingsIn(top),
  })),
];

const isNumber = ({ type }: Schema): boolean => type === "number" || type === "integer";
const wasField = (name: string): string => `was:${name}`;

export function SettingField({
  setting: { name, schema },
  value,
}: {
  setting: Setting;
  value: unknown;
}): JSX.Element {
  const label = schema.title ?? inWords(name.slice(name.indexOf(".") + 1));
  const text = [value ?? []].flat().join("\n");
  const control = schema.enum ? (
    <select name={name}>
      {schema.enum.map(String).map((option) => (
        <option value={option} selected={option === text}>
          {inWords(option)}
        </option>
      ))}
    </select>
  ) : schema.type === "array" ? (
    <textarea name={name} rows={3} placeholder="One on each line">
      {text}
    </textarea>
  ) : isNumber(schema) ? (
    <input
      type="number"
      name={name}
      value={text}
      min={schema.minimum}
      max={schema.maximum}
      step={schema.type === "integer" ? 1 : "any"}
      required
    />
  ) : (
    <input name={name} value={text} maxlength={schema.maxLength} />
  );
  return (
    <>
      <HiddenFields values={{ [wasField(name)]: text }} />
      {schema.type === "boolean" ? (
        <Check name={name} checked={value === true} label={label} hint={schema.description} />
      ) : (
        <Field label={label} hint={schema.description}>
          {control}
        </Field>
      )}
    </>
  );
}

function typed(schema: Schema, text: string): unknown {
  if (schema.type === "boolean") return text === "true";
  if (schema.type === "array") {
    const lines = text.split("\n").map((line) => line.trim());
    return lines.filter(Boolean).map((line) => typed(schema.items as Schema, line));
  }
  return isNumber(schema) && text.trim() ? Number(text) : text;
}

/** Only what this admin changed, so a form that was open for a while does not undo someone else's change. */
export function patchFrom(form: Record<string, string>): object {
  const patch: Record<string, unknown> = {};
  for (const { name, schema } of SECTIONS.flatMap(({ settings }) => settings)) {
    const was = form[wasField(name)];
    const text = form[name] ?? (schema.type === "boolean" ? "false" : was);
    if (was === undefined || text === undefined || text === was) continue;
    const steps = name.split(".");
    let section = patch;
    for (const step of steps.slice(0, -1)) {
      section[step] ??= {};
      section = section[step] as Record<string, unknown>;
    }
    section[steps.at(-1) as string] = typed(schema, text);
  }
  return patch;
}
