import type { JSX } from "hono/jsx/jsx-runtime";
import { shortHash } from "../../home/cursor.ts";
import type { Marks } from "../../home/marks.ts";
import { orgIdOf } from "../../permissions/permissions.ts";
import { FollowForm } from "../components.tsx";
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
    <FollowForm id={formId} action={orgPath(orgId, "/follows")} fields={{ kind, id }} followed={followed} />
  );
}

/** The button as it stands for the visitor. Nothing for someone who is signed out, or is the person. */
export async function followButtonFor(
  marks: Marks,
  visitor: Visitor,
  { kind, id }: Followable,
): Promise<JSX.Element | null> {
  const { viewer } = visitor;
  if (!viewer || (kind === "person" && id === viewer.person.id)) return null;
  const own = await marks.of({ ...visitor, viewer });
  const followed = own[kind === "topic" ? "followedTopic" : "followedPerson"]?.has(id) ?? false;
  return <FollowButton orgId={orgIdOf(visitor)} kind={kind} id={id} followed={followed} />;
}
