import { randomUUID } from "node:crypto";
import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { type NamedSubject, subjectId } from "../../admin/subjects.ts";
import { inDigits } from "../../platform/counted.ts";
import { Avatar, Field, Notice } from "../components.tsx";
import type { SignedIn } from "../guards.ts";
import { recordPath } from "./common.ts";

export function Saved({ query }: { query: { saved?: string } }): JSX.Element {
  return <>{query.saved && <Notice tone="success">Saved. It holds from the next request on.</Notice>}</>;
}

interface DialogProps {
  /** On the button that opens it. */
  label: string;
  title: string;
  action: string;
  submit?: string;
  tone?: "primary" | "danger";
  children?: Child;
}

/** A form behind a button. The browser opens a popover by itself, so this needs no script. */
export function Dialog({ label, title, action, submit = label, tone, children }: DialogProps): JSX.Element {
  const id = `dialog-${randomUUID()}`;
  return (
    <>
      <button type="button" class={tone} popovertarget={id}>
        {label}
      </button>
      <div id={id} class="dialog" popover="auto" role="dialog" aria-label={title}>
        <h2>{title}</h2>
        <form class="stack" method="post" action={action}>
          {children}
          <div class="row">
            <button type="submit" class={tone ?? "primary"}>
              {submit}
            </button>
            <button type="button" class="quiet" popovertarget={id} popovertargetaction="hide">
              Cancel
            </button>
          </div>
        </form>
      </div>
    </>
  );
}

export function NameField({ value, hint }: { value?: string; hint?: string }): JSX.Element {
  return (
    <Field label="Name" hint={hint}>
      <input name="name" value={value} required maxlength={300} autocomplete="off" />
    </Field>
  );
}

export function IdField({ hint = "Left blank, Foyer makes one that the wiki will never use." }): JSX.Element {
  return (
    <Field label="Id (optional)" hint={hint}>
      <input name="id" maxlength={200} autocomplete="off" autocapitalize="none" />
    </Field>
  );
}

interface CheckProps {
  name: string;
  value?: string;
  checked?: boolean;
  label: Child;
  hint?: Child;
}

export function Check({ name, value = "true", checked, label, hint }: CheckProps): JSX.Element {
  return (
    <label class="check">
      <input type="checkbox" name={name} value={value} checked={checked} />
      <span>
        {label}
        {hint && <small>{hint}</small>}
      </span>
    </label>
  );
}

/** A round mark for a person, and a square one for anything else. */
export function Entity(props: { name: string; detail?: Child; href?: string; round?: boolean }): JSX.Element {
  const { name, detail, href, round } = props;
  return (
    <span class={round ? "entity" : "entity square"}>
      <Avatar name={name} />
      <span>
        <bdi>{href ? <a href={href}>{name}</a> : name}</bdi>
        {detail && <small>{detail}</small>}
      </span>
    </span>
  );
}

const MEANING: Record<string, string> = {
  everyone: "All active people who are not guests",
  public: "Anyone, signed in or not",
};

export const subjectName = ({ subject, name }: NamedSubject): string => name ?? subjectId(subject);

function subjectDetail({ subject, name }: NamedSubject): string {
  const kind = subject.startsWith("user:") ? "Person" : "Group";
  return MEANING[subject] ?? `${kind} · ${name === null ? "deleted or not yet synced" : subjectId(subject)}`;
}

/** With a caller who is an admin, it links to the person or group. */
export function Subject({ of, caller }: { of: NamedSubject; caller?: SignedIn }): JSX.Element {
  const isPerson = of.subject.startsWith("user:");
  const isLinked = caller?.viewer.person.admin && of.name !== null && !MEANING[of.subject];
  const href = isLinked ? recordPath(caller, isPerson ? "user" : "group", subjectId(of.subject)) : undefined;
  return <Entity name={subjectName(of)} detail={subjectDetail(of)} href={href} round={isPerson} />;
}

export function someOf(names: string[], total = names.length, shown = 8): string {
  const rest = total - Math.min(shown, names.length);
  return names.slice(0, shown).join(", ") + (rest > 0 ? ` and ${inDigits(rest)} more` : "");
}

export const restrictionText = (subjects: NamedSubject[]): string =>
  someOf(subjects.map(subjectName)) || "Nobody";

export const pageTitle = ({ id, title }: { id: string; title: string | null }): string =>
  title ?? `Page ${id}`;
