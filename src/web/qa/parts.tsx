import { raw } from "hono/html";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { Named } from "../../platform/fields.ts";
import type { Visitor } from "../guards.ts";
import { Layout } from "../layout.tsx";
import { renderMarkdown } from "./markdown.ts";
import { profilePath, topicsPath } from "./paths.ts";

export function QaLayout({ assets = [], ...props }: Parameters<typeof Layout>[0]): JSX.Element {
  return (
    <Layout section="questions" {...props} assets={["qa.css", "qa-lists.css", "composer.js", ...assets]} />
  );
}

export function Markdown({ text, topics }: { text: string; topics?: string[] }): JSX.Element {
  return (
    <div class="prose" dir="auto">
      {raw(renderMarkdown(text, topics))}
    </div>
  );
}

export function TopicBadges({ visitor, topics }: { visitor: Visitor; topics: string[] }): JSX.Element {
  return (
    <span class="topics">
      {topics.map((topic) => (
        <a class="badge" href={topicsPath(visitor, [topic])}>
          {topic}
        </a>
      ))}
    </span>
  );
}

/** Profiles are for people who are signed in. */
export function PersonLink({ visitor, person }: { visitor: Visitor; person: Named }): JSX.Element {
  const name = <bdi>{person.name}</bdi>;
  return visitor.viewer && person.id ? <a href={profilePath(visitor, person.id)}>{name}</a> : name;
}

const ICONS = { up: "M3 10.5l5-5 5 5", down: "M3 5.5l5 5 5-5", tick: "M3 8.5l3.5 3.5 6.5-8" };

export function Icon({ name }: { name: keyof typeof ICONS }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}
