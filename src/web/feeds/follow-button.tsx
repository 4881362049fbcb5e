import type { JSX } from "hono/jsx/jsx-runtime";
import { shortHash } from "../../home/cursor.ts";
import type { Marks } from "../../home/marks.ts";
import { HiddenFields } from "../components.tsx";
import type { Visitor } from "../guards.ts";
import { orgPath } from "../paths.ts";

export interface Followable {
  kind: "topic" | "person";
  id: string;
}

/** Without JavaScript it leads on to the feed that has changed. */
export function FollowButton(props: Followable & { orgId: string; followed: boolean }): JSX.Element {
  const { orgId, kind, id, followed } = props;
  const formId = `follow-${shortHash(`post:${kind} ${id}`)}`;
  return (
    <form id={formId} method="post" action={orgPath(orgId, "/follows")} data-swap={formId}>
      <HiddenFields values={{ kind, id }} />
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

/** The button as it stands for the visitor. Nothing for someone who is signed out, or is the person. */
export async function followButtonFor(
  marks: Marks,
  visitor: Visitor,
  { kind, id }: Followable,
): Promise<JSX.Element | null> {
  const { viewer, resident } = visitor;
  if (!viewer || (kind === "person" && id === viewer.person.id)) return null;
  const own = await marks.of({ ...visitor, viewer });
  const followed = own[kind === "topic" ? "followedTopic" : "followedPerson"]?.has(id) ?? false;
  return <FollowButton orgId={resident.access.organisation.id} kind={kind} id={id} followed={followed} />;
}
