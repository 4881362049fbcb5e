import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { assetPath } from "./assets.ts";
import { Avatar } from "./components.tsx";
import type { Visitor } from "./guards.ts";
import { orgPath } from "./paths.ts";
import { SearchBox } from "./search/box.tsx";

const SECTIONS = [
  { name: "home", label: "Home", path: "/" },
  { name: "questions", label: "Questions", path: "/questions" },
  { name: "following", label: "Following", path: "/feed/following" },
  { name: "inbox", label: "Inbox", path: "/inbox" },
  { name: "admin", label: "Admin", path: "/admin/spaces" },
];

interface LayoutProps {
  title: string;
  /** Absent outside any organisation. */
  visitor?: Visitor | undefined;
  /** The name of the navigation entry that the page belongs to. */
  section?: string | undefined;
  /** For one message or one short form. */
  narrow?: boolean;
  /** Names of further assets: style sheets and scripts. */
  assets?: string[];
  /** Further elements of the document's head. */
  head?: Child;
  children?: Child;
}

function Navigation({
  visitor,
  section,
}: {
  visitor: Visitor;
  section: LayoutProps["section"];
}): JSX.Element {
  const { viewer } = visitor;
  if (!viewer) {
    return (
      <a class="account" href={orgPath(visitor, "/sign-in")}>
        Sign in
      </a>
    );
  }
  return (
    <>
      <nav aria-label="Main">
        {SECTIONS.filter(
          ({ name }) => name !== "admin" || viewer.person.admin || viewer.administersAnySpace,
        ).map((entry) => (
          <a href={orgPath(visitor, entry.path)} aria-current={entry.name === section ? "page" : undefined}>
            {entry.label}
          </a>
        ))}
      </nav>
      <SearchBox visitor={visitor} />
      <form class="account" method="post" action={orgPath(visitor, "/sign-out")}>
        <Avatar name={viewer.person.name} />
        <bdi class="account-name">{viewer.person.name}</bdi>
        <a class="button quiet" href={orgPath(visitor, "/your-data")}>
          Your data
        </a>
        <button type="submit" class="quiet">
          Sign out
        </button>
      </form>
    </>
  );
}

export function Layout({
  title,
  visitor,
  section,
  narrow,
  assets = [],
  head,
  children,
}: LayoutProps): JSX.Element {
  const name = visitor?.resident.access.organisation.name ?? "Foyer";
  return (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`${title} · ${name}`}</title>
        <link rel="icon" href={assetPath("icon.svg")} />
        {["foyer.css", "parts.css", "in-place.js", "search.css", "search.js", ...assets].map((asset) =>
          asset.endsWith(".css") ? (
            <link rel="stylesheet" href={assetPath(asset)} />
          ) : (
            <script type="module" src={assetPath(asset)} />
          ),
        )}
        {head}
      </head>
      <body>
        <a class="skip" href="#main">
          Skip to content
        </a>
        <header class="top">
          <a class="brand" href={visitor ? orgPath(visitor) : "/"}>
            <img src={assetPath("icon.svg")} alt="" width="22" height="22" />
            <bdi>{name}</bdi>
          </a>
          {visitor && <Navigation visitor={visitor} section={section} />}
        </header>
        <main id="main" class={narrow ? "narrow" : undefined}>
          {children}
        </main>
      </body>
    </html>
  );
}
