import type { JSX } from "hono/jsx/jsx-runtime";
import type { Affected, GrantImpact } from "../../admin/grant-impact.ts";
import type { NameOf } from "../../admin/subjects.ts";
import { type Grant, ROLES, type Role } from "../../catalog/records.ts";
import { inDigits } from "../../platform/counted.ts";
import { Notice } from "../components.tsx";
import type { SignedIn } from "../guards.ts";
import { inWords } from "./common.ts";
import { Subject, someOf } from "./parts.tsx";

/** The wiki may grant one subject several roles, of which the highest counts. */
export function highestRoles(grants: Grant[]): Map<string, Role> {
  const roles = new Map<string, Role>();
  for (const { subject, role } of grants) {
    if (ROLES.indexOf(role) >= ROLES.indexOf(roles.get(subject) ?? "reader")) roles.set(subject, role);
  }
  return roles;
}

export function grantChanges(before: Grant[], after: Grant[]): { subject: string; from?: Role; to?: Role }[] {
  const was = highestRoles(before);
  const is = highestRoles(after);
  return [...new Set([...was.keys(), ...is.keys()])]
    .map((subject) => ({ subject, from: was.get(subject), to: is.get(subject) }))
    .filter(({ from, to }) => from !== to);
}

function Figure({
  of,
  one,
  many,
  tone,
}: {
  of: Affected;
  one: string;
  many: string;
  tone: string;
}): JSX.Element {
  return (
    <div class={of.count > 0 ? `figure ${tone}` : "figure"}>
      <strong>{inDigits(of.count)}</strong> <span>{of.count === 1 ? `person ${one}` : `people ${many}`}</span>
      <small>
        {someOf(
          of.some.map(({ name }) => name),
          of.count,
          4,
        )}
      </small>
    </div>
  );
}

interface Props {
  caller: SignedIn;
  stored: Grant[];
  draft: Grant[];
  impact: GrantImpact;
  nameOf: NameOf;
}

export const keepsAdminRole = ({ viewer }: SignedIn, grants: Grant[]): boolean =>
  viewer.person.admin ||
  grants.some(({ subject, role }) => role === "admin" && viewer.subjects.includes(subject));

export function GrantReview({ caller, stored, draft, impact, nameOf }: Props): JSX.Element {
  const changes = grantChanges(stored, draft);
  return (
    <>
      {impact.signedOut === "gain" && (
        <Notice tone="warning">
          Anyone who can reach Foyer will be able to read this space without signing in.
        </Notice>
      )}
      {impact.signedOut === "lose" && (
        <Notice>Signed-out visitors will no longer be able to read this space.</Notice>
      )}
      {!keepsAdminRole(caller, draft) && (
        <Notice tone="warning">You will no longer administer this space.</Notice>
      )}
      <div class="figures">
        <Figure of={impact.gain} one="gains access" many="gain access" tone="success" />
        <Figure of={impact.lose} one="loses access" many="lose access" tone="danger" />
        <Figure of={impact.promoted} one="gets a higher role" many="get a higher role" tone="info" />
        <Figure of={impact.demoted} one="gets a lower role" many="get a lower role" tone="warning" />
      </div>
      <ul class="entries">
        {changes.map(({ subject, from, to }) => (
          <li>
            <Subject of={nameOf(subject)} />
            <span>
              <span class="muted">{inWords(from ?? "no grant")} →</span> {inWords(to ?? "no grant")}
            </span>
          </li>
        ))}
        {changes.length === 0 && <li class="muted">The grants stay as they are.</li>}
      </ul>
    </>
  );
}
