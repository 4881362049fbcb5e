import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import { type Comparison, LEAST_SAMPLE } from "../../analytics/experiments/comparison.ts";
import {
  changesSchema,
  type Experiment,
  endExperiment,
  isOfSharedList,
  listExperiments,
  newExperiment,
  startExperiment,
} from "../../analytics/experiments/experiments.ts";
import { readResults, respondWithResults } from "../../analytics/experiments/results.ts";
import { reportQuery } from "../../analytics/reports/reports.ts";
import { acting } from "../../audit/actor.ts";
import type { Catalog } from "../../catalog/catalog.ts";
import { id, pagingQuery } from "../../platform/fields.ts";
import { type Guard, type Route, route } from "../../platform/http/route.ts";
import { parseOrRefuse } from "../../platform/problem.ts";
import type { Stores } from "../../platform/stores.ts";
import { AdminFrame } from "../admin/frame.tsx";
import { patchFrom, SECTIONS, SettingField } from "../admin/settings-form.tsx";
import { Field, Notice } from "../components.tsx";
import { readForm } from "../forms.ts";
import type { SignedIn } from "../guards.ts";
import { ORG, orgPath } from "../paths.ts";
import { html, redirect } from "../responses.ts";
import { Intervals, percent } from "./charts.tsx";
import { Figures, Panel } from "./parts.tsx";

const PATH = "/admin/experiments";
const PER_PAGE = 5;
const NAMES = { control: "Control", trial: "Trial" };

const FIELDS = SECTIONS.flatMap(({ settings }) => settings)
  .map((setting) => ({ setting, key: setting.name.replace(/^ranking\./, "") as keyof Experiment["formula"] }))
  .filter(({ key }) => key in changesSchema.shape);

const points = (share: number): string =>
  (share * 100).toLocaleString("en-GB", { maximumFractionDigits: 1, signDisplay: "exceptZero" });

function Verdict({ difference, winner }: Comparison): JSX.Element {
  if (!difference)
    return (
      <Notice>{`Too early to tell: each variant needs ${LEAST_SAMPLE} people, and the two need ${LEAST_SAMPLE} clicks.`}</Notice>
    );
  const range = `The trial differs by ${points(difference.value)} points (95% interval ${points(difference.low)} to ${points(difference.high)}).`;
  return (
    <Notice
      tone={winner ? "success" : "info"}
    >{`${winner ? `The ${winner} is ahead.` : "No clear difference."} ${range}`}</Notice>
  );
}

function Results({
  caller,
  experiment,
  results,
}: {
  caller: SignedIn;
  experiment: Experiment;
  results: Comparison;
}): JSX.Element {
  const { id, name, formula, startedAt, endedAt } = experiment;
  const changes = FIELDS.filter(({ key }) => key in formula).map(
    ({ key, setting }) => `${setting.schema.title}: ${formula[key]}`,
  );
  const period = endedAt
    ? `${startedAt.slice(0, 10)} to ${endedAt.slice(0, 10)}`
    : `Running since ${startedAt.slice(0, 10)}`;
  const estimates = results.variants.flatMap(({ variant, clickThrough, low, high }) =>
    clickThrough === null || low === null || high === null
      ? []
      : { name: NAMES[variant], value: clickThrough, low, high },
  );
  return (
    <Panel
      title={name}
      hint={[
        period,
        `${experiment.percent}% of people`,
        ...(changes.length > 0 ? changes : ["the same formula"]),
      ].join(" · ")}
      download={(format) => orgPath(caller, `${PATH}/${id}`, { format })}
    >
      <Verdict {...results} />
      {estimates.length > 0 && <Intervals estimates={estimates} />}
      <Figures
        rows={results.variants}
        columns={{
          Variant: (row) => NAMES[row.variant],
          People: (row) => row.people,
          Impressions: (row) => row.impressions,
          "Click-through": (row) => percent(row.clickThrough),
        }}
      />
      {!endedAt && (
        <form method="post" action={orgPath(caller, `${PATH}/${id}/end`)}>
          <button type="submit">End the experiment</button>
        </form>
      )}
    </Panel>
  );
}

function StartForm({ caller }: { caller: SignedIn }): JSX.Element {
  const { ranking } = caller.resident.access.settings;
  const fields = FIELDS.filter(({ key }) => ranking.personalOrder || isOfSharedList(key));
  return (
    <form class="settings" method="post" action={orgPath(caller, PATH)}>
      <h2>Start an experiment</h2>
      <p class="muted">
        Change what the trial should do differently. Decide now how long it runs: stopping at the first good
        result finds false winners.
      </p>
      <div class="fields">
        <Field label="Name">
          <input name="name" required maxlength={200} />
        </Field>
        <Field label="Percentage of people in the trial">
          <input type="number" name="percent" value="50" min={1} max={99} required />
        </Field>
        {fields.map(({ setting, key }) => (
          <SettingField setting={setting} value={ranking[key]} />
        ))}
      </div>
      <button type="submit" class="primary">
        Start
      </button>
    </form>
  );
}

export function experimentPages(
  services: Pick<Stores, "db" | "warehouse"> & { catalog: Catalog },
  guard: Guard<SignedIn>,
): Route[] {
  const { db, warehouse, catalog } = services;
  const params = z.object({ id });
  return [
    route({
      method: "GET",
      path: `${ORG}${PATH}`,
      lane: "report",
      summary: "The experiments and their results",
      guard,
      query: pagingQuery.pick({ cursor: true }),
      async handle({ caller, query: { cursor } }) {
        const { items, next } = await listExperiments(db, caller.org, { limit: PER_PAGE, cursor });
        const results = await readResults(warehouse, caller.org, items);
        return html(
          <AdminFrame
            caller={caller}
            current={PATH}
            title="Experiments"
            lead="Try a second formula for the home page on some people, and compare how often they click."
            assets={["analytics.css"]}
          >
            {items.map((experiment, index) => (
              <Results caller={caller} experiment={experiment} results={results[index] as Comparison} />
            ))}
            {next && (
              <p>
                <a href={orgPath(caller, PATH, { cursor: next })}>Older experiments</a>
              </p>
            )}
            {!cursor && items.every(({ endedAt }) => endedAt) && <StartForm caller={caller} />}
          </AdminFrame>,
        );
      },
    }),
    route({
      method: "POST",
      path: `${ORG}${PATH}`,
      summary: "Start an experiment",
      guard,
      readBody: readForm,
      body: z.record(z.string(), z.string()),
      async handle({ caller, body }) {
        const { ranking: formula = {} } = patchFrom(body) as { ranking?: object };
        const wanted = parseOrRefuse(
          newExperiment,
          { name: body.name, percent: Number(body.percent), formula },
          "experiment",
        );
        await startExperiment(catalog, acting(caller), wanted);
        return redirect(orgPath(caller, PATH));
      },
    }),
    route({
      method: "GET",
      path: `${ORG}${PATH}/:id`,
      lane: "report",
      summary: "Download an experiment's results",
      guard,
      params,
      query: reportQuery.pick({ format: true }),
      handle: ({ caller, params, query }) =>
        respondWithResults(services, caller.org, params.id, query.format),
    }),
    route({
      method: "POST",
      path: `${ORG}${PATH}/:id/end`,
      summary: "End an experiment",
      guard,
      params,
      async handle({ caller, params }) {
        await endExperiment(catalog, acting(caller), params.id);
        return redirect(orgPath(caller, PATH));
      },
    }),
  ];
}
