import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import type { ChainStep, Explanation, Match } from "../../admin/explain.ts";
import { Notice } from "../components.tsx";
import type { SignedIn } from "../guards.ts";
import { recordPath } from "./common.ts";
import { pageTitle, restrictionText, subjectName } from "./parts.tsx";

const OBSTACLES: Record<Exclude<ChainStep["status"], "current">, string> = {
  draft: "It is a draft",
  archived: "It is archived",
  deleted: "It is deleted",
  unknown: "The wiki has not sent this page yet",
  inAnotherSpace: "It is in another space",
  tooDeep: "Pages are nested too deep",
};

function Step({ passes, title, children }: { passes: boolean; title: Child; children?: Child }): JSX.Element {
  return (
    <li class={passes ? "success" : "danger"}>
      <span class="verdict" role="img" aria-label={passes ? "Passes" : "Blocks"}>
        {passes ? "✓" : "✕"}
      </span>
      <div>
        <h3>{title}</h3>
        {children}
      </div>
    </li>
  );
}

/** Such as `Ann → Platform → Engineering`. */
function trail(person: string, match: Match): string {
  const steps = match.via?.length ? match.via : match.subject.startsWith("user:") ? [] : [match];
  return steps.length > 0 ? [person, ...steps.map(subjectName)].join(" → ") : `${person}, by name`;
}

const included = <Entry extends Match>(matches: Entry[]): Entry[] => matches.filter(({ via }) => via);

export function ExplanationView({ caller, of }: { caller: SignedIn; of: Explanation }): JSX.Element {
  const { visible, person, space, chain } = of;
  return (
    <>
      <Notice tone={visible ? "success" : "warning"}>
        <strong>
          <bdi>{person.name}</bdi> {visible ? "can" : "cannot"} see this page.
        </strong>{" "}
        {visible ? "Every step below lets them through." : "One step that blocks them is enough."}
      </Notice>
      <ol class="chain">
        <Step passes={person.passes} title={person.name}>
          <p>
            {person.passes ? "Active." : "Deactivated, and so sees nothing."}
            {person.guest && " A guest, so grants to everyone leave them out."}
          </p>
        </Step>
        <Step
          passes={space.passes}
          title={<a href={recordPath(caller, "space", space.id)}>{space.name ?? space.id}</a>}
        >
          {included(space.grants).map((grant) => (
            <p>
              The space grants <strong>{grant.role}</strong>: {trail(person.name, grant)}
            </p>
          ))}
          {space.name === null && <p>The space is deleted, or the wiki has not sent it yet.</p>}
          {space.name !== null && !space.passes && (
            <p>No grant includes them. The space is open to: {restrictionText(space.grants)}.</p>
          )}
        </Step>
        {chain.map((step, index) => {
          const isKnown = step.status !== "unknown" && step.status !== "inAnotherSpace";
          const title = isKnown ? (
            <a href={recordPath(caller, "page", step.id)}>{pageTitle(step)}</a>
          ) : (
            pageTitle(step)
          );
          return (
            <Step
              passes={step.passes}
              title={
                <>
                  {title} <small>{index === chain.length - 1 ? "the page" : "above the page"}</small>
                </>
              }
            >
              {step.status !== "current" && (
                <p>{OBSTACLES[step.status]}, which hides it and every page below it.</p>
              )}
              {step.restrictions.map(({ setIn, subjects }) => {
                const [way] = included(subjects);
                return (
                  <p>
                    Restricted in {setIn === "wiki" ? "the wiki" : "Foyer"} to: {restrictionText(subjects)}.{" "}
                    {way ? `Included: ${trail(person.name, way)}` : <strong>That leaves them out.</strong>}
                  </p>
                );
              })}
              {step.passes && step.restrictions.length === 0 && <p>No restriction.</p>}
            </Step>
          );
        })}
      </ol>
    </>
  );
}
