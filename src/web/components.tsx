import { raw, html as template } from "hono/html";
import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { DAY, HOUR, MINUTE } from "../platform/clock.ts";
import type { Named } from "../platform/fields.ts";
import { webAddress } from "./paths.ts";

type Tone = "info" | "success" | "warning" | "danger";

export function Notice({ tone = "info", children }: { tone?: Tone; children?: Child }): JSX.Element {
  return (
    <div class={`notice ${tone}`} role={tone === "danger" ? "alert" : "status"}>
      {children}
    </div>
  );
}

export function EmptyState({ title, children }: { title: string; children?: Child }): JSX.Element {
  return (
    <div class="empty">
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

/** A label around its one control. */
export function Field({
  label,
  hint,
  children,
}: {
  label: string;
  hint?: Child;
  children?: Child;
}): JSX.Element {
  return (
    // biome-ignore lint/a11y/noLabelWithoutControl: the control is the child
    <label class="field">
      <span>{label}</span>
      {children}
      {hint && <small>{hint}</small>}
    </label>
  );
}

export function HiddenFields({ values }: { values: Record<string, string | undefined> }): JSX.Element {
  return (
    <>
      {Object.entries(values).map(
        ([name, value]) => value !== undefined && <input type="hidden" name={name} value={value} />,
      )}
    </>
  );
}

/** Posts `follow` with the fields, and is swapped for the form with the same id in the answer. */
export function FollowForm(props: {
  id: string;
  action: string;
  fields: Record<string, string>;
  followed: boolean;
}): JSX.Element {
  const { id, action, fields, followed } = props;
  return (
    <form id={id} method="post" action={action} data-swap={id}>
      <HiddenFields values={fields} />
      <button
        type="submit"
        name="follow"
        value={String(!followed)}
        aria-pressed={followed ? "true" : "false"}
      >
        {followed ? "Following" : "Follow"}
      </button>
    </form>
  );
}

export function Avatar({ name }: { name: string }): JSX.Element {
  const initials = name
    .trim()
    .split(/\s+/, 2)
    .map(([first]) => first);
  return (
    <span class="avatar" aria-hidden="true">
      {initials.join("")}
    </span>
  );
}

export function WebLink({ url, children }: { url: string; children?: Child }): JSX.Element {
  const href = webAddress(url);
  return href ? <a href={href}>{children}</a> : <span>{children}</span>;
}

const UNITS = [
  ["year", 365 * DAY],
  ["month", 30 * DAY],
  ["week", 7 * DAY],
  ["day", DAY],
  ["hour", HOUR],
  ["minute", MINUTE],
] as const;

// Always numeric: "yesterday" would need the reader's time zone.
const relative = new Intl.RelativeTimeFormat("en-GB");

export function RelativeTime({ time, now }: { time: number | Date; now: number }): JSX.Element {
  const date = new Date(time);
  const ahead = date.getTime() - now;
  const unit = UNITS.find(([, length]) => Math.abs(ahead) >= length);
  return (
    <time datetime={date.toISOString()} title={date.toUTCString()}>
      {unit ? relative.format(Math.trunc(ahead / unit[1]), unit[0]) : "just now"}
    </time>
  );
}

/** The choices of a `select`. There may be thousands, which elements would be several times slower to write. */
export function Options({ of, selected }: { of: Named[]; selected: string | undefined }): JSX.Element {
  return template`${of.map(({ id, name }) => template`<option value="${id}"${id === selected && raw(' selected=""')}>${name}</option>`)}`;
}

interface TabsProps {
  label: string;
  /** A further class. */
  variant?: string;
  of: { name: string; href: string; current: boolean }[];
}

export function Tabs({ label, variant, of }: TabsProps): JSX.Element {
  return (
    <nav class={variant ? `tabs ${variant}` : "tabs"} aria-label={label}>
      {of.map(({ name, href, current }) => (
        <a href={href} aria-current={current ? "true" : undefined}>
          {name}
        </a>
      ))}
    </nav>
  );
}
