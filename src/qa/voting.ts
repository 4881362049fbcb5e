import type { StreamedEvent } from "../ingest/events.ts";
import type { AsPerson } from "../permissions/permissions.ts";
import { Problem } from "../platform/problem.ts";
import { type PostName, requirePost } from "./posts.ts";
import { requirePrivilege } from "./privileges.ts";
import type { Qa } from "./qa.ts";
import type { Direction } from "./tables.ts";

/** Returns the id of the post's question. Taking a vote back needs no privilege. */
export async function vote(qa: Qa, caller: AsPerson, name: PostName, dir: Direction): Promise<string> {
  const { id, kind, author, question } = await requirePost(qa, caller, name);
  const person = caller.viewer.person.id;
  if (author === person) throw new Problem(403, "You cannot vote on your own post.");
  if (dir !== 0) await requirePrivilege(qa, caller, dir === 1 ? "upvote" : "downvote", question.space.id);
  const event: StreamedEvent | undefined =
    kind === "question"
      ? [dir === 1 ? "like" : "unlike", question.ref, person, qa.ingest.stamp(), ""]
      : undefined;
  await qa.castBallot(caller, { post: id, person, dir, event });
  return question.id;
}
