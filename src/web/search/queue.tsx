import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import { id, pagingQuery } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import type { Page } from "../../platform/keyset.ts";
import { mergeQuestions } from "../../qa/merging.ts";
import {
  dismissPair,
  listQueue,
  type QueuedPair,
  readSuggestedThresholds,
} from "../../search/duplicates/queue.ts";
import {
  MIN_DECISIONS,
  REVIEW_RECALL,
  SAME,
  type SuggestedThresholds,
} from "../../search/duplicates/thresholds.ts";
import type { Search } from "../../search/search.ts";
import { EmptyState, HiddenFields } from "../components.tsx";
import { readForm } from "../forms.ts";
import type { PageGuards, SignedIn } from "../guards.ts";
import { ORG, orgPath } from "../paths.ts";
import { listPage, PagedList } from "../qa/lists.tsx";
import { redirect } from "../responses.ts";

const percent = new Intl.NumberFormat("en-GB", { style: "percent" }).format;

function Pair({ caller, pair }: { caller: SignedIn; pair: QueuedPair }): JSX.Element {
  const { question, original, space, similarity } = pair;
  return (
    <li class="card queued-pair">
      <p class="meta">
        Similarity {similarity.toFixed(2)} in <bdi>{space.name}</bdi>
      </p>
      <dl>
        <dt>New</dt>
        <dd>
          <a href={question.url}>
            <bdi>{question.title}</bdi>
          </a>
        </dd>
        <dt>Earlier</dt>
        <dd>
          <a href={original.url}>
            <bdi>{original.title}</bdi>
          </a>
        </dd>
      </dl>
      <form class="row" method="post" action={orgPath(caller, "/duplicates")}>
        <HiddenFields values={{ question: question.id, original: original.id }} />
        <button type="submit" name="decision" value="merge">
          Merge into the earlier
        </button>
        <button type="submit" name="decision" value="dismiss">
          They are different
        </button>
      </form>
    </li>
  );
}

function Thresholds({
  caller,
  suggested,
}: {
  caller: SignedIn;
  suggested: SuggestedThresholds;
}): JSX.Element {
  const { duplicates } = caller.resident.access.settings;
  const row = (label: string, name: keyof typeof duplicates) => (
    <tr>
      <th scope="row">{label}</th>
      <td class="number">{duplicates[name].toFixed(2)}</td>
      <td class="number">{suggested[name]?.toFixed(2) ?? "–"}</td>
    </tr>
  );
  return (
    <section class="thresholds">
      <h2>Thresholds</h2>
      <table>
        <thead>
          <tr>
            <td />
            <th class="number">Now</th>
            <th class="number">Suggested</th>
          </tr>
        </thead>
        <tbody>
          {row("Same", "sameFrom")}
          {row("Review", "reviewFrom")}
        </tbody>
      </table>
      <small class="muted">
        {suggested.decisions < MIN_DECISIONS
          ? `Suggestions need ${MIN_DECISIONS} decisions. So far there are ${suggested.decisions}.`
          : `From ${suggested.decisions} decisions: “same” where ${percent(SAME.precision)} of pairs were merged, and “review” so that it keeps ${percent(REVIEW_RECALL)} of the merges.`}{" "}
        {caller.viewer.person.admin && (
          <a href={orgPath(caller, "/admin/settings")}>Change them in the settings.</a>
        )}
      </small>
    </section>
  );
}

function Queue({ caller, pairs }: { caller: SignedIn; pairs: Page<QueuedPair> }): JSX.Element {
  const empty = (
    <EmptyState title="Nothing to decide">
      New questions that resemble earlier ones wait here, from the spaces in which you may merge.
    </EmptyState>
  );
  return (
    <>
      <p class="muted">
        Merging moves a question's answers and their votes to the earlier one, and cannot be undone.
      </p>
      <PagedList id="pairs" page={pairs} path={orgPath(caller, "/duplicates")} empty={empty}>
        {pairs.items.map((pair) => (
          <Pair caller={caller} pair={pair} />
        ))}
      </PagedList>
    </>
  );
}

export function queuePages(search: Search, guards: PageGuards): Route[] {
  return [
    route({
      method: "GET",
      path: `${ORG}/duplicates`,
      summary: "The queue of possible duplicates",
      guard: guards.signedIn,
      query: pagingQuery,
      async handle({ caller, query }) {
        const pairs = await listQueue(search, caller, query);
        const aside = (
          <Thresholds caller={caller} suggested={await readSuggestedThresholds(search, caller)} />
        );
        const page = { title: "Possible duplicates", current: orgPath(caller, "/duplicates"), aside };
        return listPage(search.qa, caller, page, <Queue caller={caller} pairs={pairs} />);
      },
    }),
    route({
      method: "POST",
      path: `${ORG}/duplicates`,
      summary: "Merge or dismiss a pair of the queue",
      guard: guards.signedIn,
      readBody: readForm,
      body: z.strictObject({ question: id, original: id, decision: z.enum(["merge", "dismiss"]) }),
      async handle({ caller, body: { question, original, decision } }) {
        if (decision === "merge") await mergeQuestions(search.qa, caller, question, original);
        else await dismissPair(search, caller, question, original);
        return redirect(orgPath(caller, "/duplicates"));
      },
    }),
  ];
}
