import type { Privilege } from "../catalog/privilege-settings.ts";
import type { AsPerson } from "../permissions/permissions.ts";
import { Problem } from "../platform/problem.ts";
import type { Lookups } from "./lookups.ts";

const ACTIONS: Record<Privilege, string> = {
  upvote: "Voting up",
  comment: "Commenting on other people's posts",
  downvote: "Voting down",
  edit: "Editing other people's posts",
  close: "Closing, reopening or merging a question",
};

/** Space admins hold every privilege in their space. */
export function pointsNeeded({ viewer, resident }: AsPerson, privilege: Privilege, space: string): number {
  return viewer.holds("admin", space) ? 0 : resident.access.settings.privileges[privilege];
}

/** Says what the privilege takes, if so many points are too few for it. */
export function explainShortfall(
  caller: AsPerson,
  privilege: Privilege,
  space: string,
  points: number,
): string | undefined {
  const needed = pointsNeeded(caller, privilege, space);
  return points < needed
    ? `${ACTIONS[privilege]} needs ${needed} reputation points. You have ${points}.`
    : undefined;
}

export async function requirePrivilege(
  { reputationOf }: Lookups,
  caller: AsPerson,
  privilege: Privilege,
  space: string,
): Promise<void> {
  if (pointsNeeded(caller, privilege, space) === 0) return;
  const points = await reputationOf(caller.org, caller.viewer.person.id);
  const shortfall = explainShortfall(caller, privilege, space, points);
  if (shortfall) throw new Problem(403, shortfall);
}
