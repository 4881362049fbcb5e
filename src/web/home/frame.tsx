import { raw } from "hono/html";
import type { JSX } from "hono/jsx/jsx-runtime";
import { LRUCache } from "lru-cache";
import type { Narrowing } from "../../home/sources.ts";
import type { Team, Teams } from "../../home/teams.ts";
import type { AsPerson } from "../../permissions/permissions.ts";
import type { Viewer } from "../../permissions/viewer.ts";
import { toBytes } from "../../platform/http/join-bytes.ts";
import type { SignedIn } from "../guards.ts";
import { Layout } from "../layout.tsx";
import { orgPath } from "../paths.ts";
import { documentOf } from "../responses.ts";
import { Icons } from "./entry.tsx";
import { FollowButton, spacesOf } from "./spaces.tsx";

/** Users' text cannot imitate it, because their `<` is escaped. */
const SLOT = "<!--slot-->";
const MAX_IN_MENU = 10;
const MAX_KEPT_BYTES = 32 * 2 ** 20;

interface FrameProps {
  caller: SignedIn;
  narrowing: Narrowing;
  followed: ReadonlySet<string> | undefined;
}

function headingOf(
  { resident: { access } }: AsPerson,
  { space, topic, group }: Narrowing,
  teams: Team[],
): string {
  const team = teams.find(({ id }) => id === group);
  const parts = [
    team && `Trending in ${team.name}`,
    space && access.spaces.get(space)?.name,
    topic && `#${topic}`,
  ];
  return parts.filter(Boolean).join(" · ") || "Trending";
}

function TeamMenu({ caller, narrowing, teams }: FrameProps & { teams: Team[] }): JSX.Element {
  return (
    <nav class="menu" aria-label="Your teams">
      <h2>Your teams</h2>
      {teams.slice(0, MAX_IN_MENU).map(({ id, name }) => (
        <a
          href={orgPath(caller, "/", { group: id })}
          aria-current={id === narrowing.group ? "page" : undefined}
        >
          {name}
        </a>
      ))}
    </nav>
  );
}

function SpaceMenus({ caller, narrowing, followed }: FrameProps): JSX.Element {
  const spaces = spacesOf(caller);
  const linksTo = (listed: typeof spaces) =>
    listed.slice(0, MAX_IN_MENU).map(({ id, name }) => (
      <a
        href={orgPath(caller, "/", { space: id })}
        aria-current={id === narrowing.space ? "page" : undefined}
      >
        {name}
      </a>
    ));
  const following = linksTo(spaces.filter(({ id }) => followed?.has(id)));
  return (
    <>
      {following.length > 0 && (
        <nav class="menu" aria-label="Spaces you follow">
          <h2>Spaces you follow</h2>
          {following}
        </nav>
      )}
      <nav class="menu" aria-label="Spaces">
        <h2>Spaces</h2>
        {linksTo(spaces.filter(({ id }) => !followed?.has(id)))}
        <a href={orgPath(caller, "/spaces")}>All spaces…</a>
      </nav>
    </>
  );
}

function Frame(props: FrameProps & { teams: Team[] }): JSX.Element {
  const { caller, narrowing, followed, teams } = props;
  const { space } = narrowing;
  const heading = headingOf(caller, narrowing, teams);
  return (
    <Layout title={heading} visitor={caller} section="home" assets={["home.css", "feeds.css"]}>
      <Icons />
      <div class="columns home">
        <div>
          <div class="heading">
            <div>
              <h1 dir="auto">{heading}</h1>
              <p class="muted">
                {narrowing.group
                  ? "What three or more people in this team have read and you have not."
                  : "What colleagues are reading that you have not."}{" "}
                {Object.values(narrowing).some(Boolean) && <a href={orgPath(caller)}>Show everything</a>}
              </p>
            </div>
            {space && (
              <FollowButton
                caller={caller}
                space={space}
                followed={followed?.has(space) ?? false}
                back={orgPath(caller, "/", { ...narrowing })}
              />
            )}
          </div>
          {raw(SLOT)}
        </div>
        <aside>
          {raw(SLOT)}
          {teams.length > 0 && <TeamMenu {...props} />}
          <SpaceMenus {...props} />
        </aside>
      </div>
    </Layout>
  );
}

/** What stands before the list, between the list and the further sections, and after those. */
type Pieces = [Uint8Array, Uint8Array, Uint8Array];

/** A frame names no item. It holds for as long as its viewer does, and any change of access makes a new viewer. */
export function createFrames(teams: Teams): (props: FrameProps) => Pieces | Promise<Pieces> {
  const kept = new LRUCache<string, { viewer: WeakRef<Viewer>; pieces: Pieces }>({
    maxSize: MAX_KEPT_BYTES,
    sizeCalculation: ({ pieces }, key) => pieces.reduce((sum, piece) => sum + piece.length, key.length),
  });

  return (props) => {
    const { caller, narrowing, followed = [] } = props;
    const key = [caller.org, caller.viewer.person.id, ...Object.values(narrowing), ...followed].join("\n");
    const frame = kept.get(key);
    if (frame?.viewer.deref() === caller.viewer) return frame.pieces;
    return teams
      .of(caller)
      .then((own) => documentOf(<Frame {...props} teams={own} />))
      .then((document) => {
        const pieces = document.split(SLOT).map((piece) => toBytes(piece)) as Pieces;
        kept.set(key, { viewer: new WeakRef(caller.viewer), pieces });
        return pieces;
      });
  };
}
