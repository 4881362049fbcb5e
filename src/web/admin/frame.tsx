import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { SignedIn } from "../guards.ts";
import { Layout } from "../layout.tsx";
import { orgPath } from "../paths.ts";
import { ADMIN_MENU } from "./menu.ts";

interface FrameProps {
  caller: SignedIn;
  /** The path of the menu entry that the page belongs to. */
  current: string;
  title: string;
  /** A line under the title. */
  lead?: Child;
  /** Buttons beside the title. */
  actions?: Child;
  assets?: string[];
  children?: Child;
}

function Menu({ caller, current }: Pick<FrameProps, "caller" | "current">): JSX.Element {
  const sections = Object.entries(ADMIN_MENU).map(([heading, all]) => ({
    heading,
    entries: all.filter(({ forSpaceAdmins }) => forSpaceAdmins || caller.viewer.person.admin),
  }));
  return (
    <nav class="admin-menu" aria-label="Administration">
      {sections.map(
        ({ heading, entries }) =>
          entries.length > 0 && (
            <div class="menu">
              <h2>{heading}</h2>
              {entries.map(({ label, path }) => (
                <a href={orgPath(caller, path)} aria-current={path === current ? "page" : undefined}>
                  {label}
                </a>
              ))}
            </div>
          ),
      )}
    </nav>
  );
}

export function AdminFrame({
  caller,
  current,
  title,
  lead,
  actions,
  assets = [],
  children,
}: FrameProps): JSX.Element {
  return (
    <Layout
      title={title}
      visitor={caller}
      section="admin"
      assets={["admin.css", "admin-parts.css", "admin-pages.css", "admin.js", ...assets]}
    >
      <div class="admin">
        <Menu caller={caller} current={current} />
        <div>
          <header class="admin-heading">
            <div>
              <h1>
                <bdi>{title}</bdi>
              </h1>
              {lead && <p class="muted">{lead}</p>}
            </div>
            {actions && <div class="row">{actions}</div>}
          </header>
          {children}
        </div>
      </div>
    </Layout>
  );
}
