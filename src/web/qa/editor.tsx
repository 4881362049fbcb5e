import { randomUUID } from "node:crypto";
import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { inDigits } from "../../platform/counted.ts";
import { MAX_BODY_LENGTH, MAX_TITLE_LENGTH, MAX_TOPICS } from "../../qa/fields.ts";
import { Field, HiddenFields } from "../components.tsx";
import type { Visitor } from "../guards.ts";
import { Markdown } from "./parts.tsx";

/** A form's contents. They are enough to draw it again when the database is down or the session has ended. */
export interface Draft {
  action: string;
  fields: Record<string, string | undefined>;
  visitor?: Visitor | undefined;
  /** Whether these are the fields that the browser has just sent. */
  isReturned?: boolean;
}

export function splitTopics(text = ""): string[] {
  return text
    .split(",")
    .map((topic) => topic.trim())
    .filter(Boolean);
}

/** Its key makes one post of a form that is sent twice. */
export function DraftForm({ draft, children }: { draft: Draft; children?: Child }): JSX.Element {
  return (
    <form
      class="composer"
      method="post"
      action={draft.action}
      data-draft={draft.isReturned ? "returned" : ""}
    >
      <HiddenFields values={{ key: draft.fields.key ?? randomUUID() }} />
      {children}
    </form>
  );
}

/** A browser drops a line break at the start of a text area, so one is added. No `maxlength`: it would cut a paste short. */
export function TextArea(props: {
  name: string;
  text?: string;
  rows: number;
  required?: boolean;
}): JSX.Element {
  const { text = "", ...attributes } = props;
  return <textarea {...attributes} dir="auto">{`\n${text}`}</textarea>;
}

export function TitleField({ draft }: { draft: Draft }): JSX.Element {
  return (
    <Field label="Title" hint={`The whole question in a sentence, up to ${MAX_TITLE_LENGTH} characters.`}>
      <input name="title" value={draft.fields.title} required autocomplete="off" dir="auto" />
    </Field>
  );
}

export function TopicsField({ draft }: { draft: Draft }): JSX.Element {
  return (
    <Field label="Topics" hint={`Up to ${MAX_TOPICS}, with commas between them.`}>
      <input name="topics" value={draft.fields.topics} autocapitalize="none" placeholder="python, on-call" />
    </Field>
  );
}

export function BodyField({
  draft,
  label,
  required,
}: {
  draft: Draft;
  label: string;
  required?: boolean;
}): JSX.Element {
  const { body, topics, intent } = draft.fields;
  const hint = (
    <>
      Markdown works: <code>**bold**</code>, <code>[text](address)</code>, and <code>```sql</code> above a
      block of code.
    </>
  );
  return (
    <>
      <Field label={label} hint={hint}>
        <TextArea name="body" text={body} rows={10} required={required} />
      </Field>
      <section class="preview" aria-label="Preview" hidden={intent !== "preview"}>
        {intent === "preview" && <Preview text={body} topics={splitTopics(topics)} />}
      </section>
    </>
  );
}

function Preview({ text = "", topics }: { text?: string; topics: string[] }): JSX.Element {
  if (text.length > MAX_BODY_LENGTH) {
    return <p class="muted">This is over the limit of {inDigits(MAX_BODY_LENGTH)} characters.</p>;
  }
  return text.trim() ? (
    <Markdown text={text} topics={topics} />
  ) : (
    <p class="muted">Nothing to preview yet.</p>
  );
}

export function SendButtons({ label, children }: { label: string; children?: Child }): JSX.Element {
  return (
    <div class="row">
      <button type="submit" class="primary">
        {label}
      </button>
      <button type="submit" name="intent" value="preview" formnovalidate>
        Preview
      </button>
      {children}
    </div>
  );
}
