import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import {
  openReports,
  REPORT_NAMES,
  REPORTS,
  type Reporter,
  type ReportName,
  type ReportServices,
  reportDay,
  reportQuery,
  respondWithReport,
} from "../../analytics/reports/reports.ts";
import { reportableSpaces } from "../../analytics/reports/scope.ts";
import { LEAST_CROWD } from "../../analytics/thresholds.ts";
import { inDigits } from "../../platform/counted.ts";
import { id, unlessBlank } from "../../platform/fields.ts";
import { type Guard, type Route, route } from "../../platform/http/route.ts";
import { AdminFrame } from "../admin/frame.tsx";
import { Field, HiddenFields, Notice, Options, Tabs } from "../components.tsx";
import type { SignedIn } from "../guards.ts";
import { ORG, orgPath } from "../paths.ts";
import { html } from "../responses.ts";
import { PANELS } from "./panels.tsx";
import { Panel } from "./parts.tsx";

const PATH = "/admin/analytics";
const ROWS_SHOWN = 10;
const ROWS_DOWNLOADED = 1000;

const TABS = {
  reading: { label: "Reading", reports: ["activity", "top-pages"] },
  upkeep: { label: "Rising and stale", reports: ["rising-pages", "stale-pages"] },
  questions: { label: "Questions", reports: ["questions", "answer-times", "unanswered-questions"] },
  finding: { label: "Home and search", reports: ["home", "empty-searches"] },
  groups: { label: "Groups", reports: ["groups"] },
} satisfies Record<string, { label: string; reports: ReportName[] }>;
type Tab = keyof typeof TABS;
const TABS_BY_ITEM: Tab[] = ["reading", "upkeep", "finding"];

const pageQuery = z.object({
  tab: z.enum(Object.keys(TABS) as Tab[]).default("reading"),
  from: unlessBlank(reportDay),
  to: unlessBlank(reportDay),
  space: unlessBlank(id),
});

interface PageProps {
  caller: SignedIn;
  query: z.infer<typeof pageQuery>;
  reporter: Reporter;
}

function Filters({ caller, query, reporter }: PageProps): JSX.Element {
  return (
    <form class="filters" action={orgPath(caller, PATH)}>
      <HiddenFields values={{ tab: query.tab }} />
      <Field label="From">
        <input type="date" name="from" value={reporter.from} />
      </Field>
      <Field label="To">
        <input type="date" name="to" value={reporter.to} />
      </Field>
      <Field label="Space">
        <select name="space">
          <option value="">All of yours</option>
          <Options of={reportableSpaces(caller)} selected={query.space} />
        </select>
      </Field>
      <button type="submit">Show</button>
    </form>
  );
}

async function ReportPanel<Name extends ReportName>({
  caller,
  query,
  reporter,
  name,
}: PageProps & { name: Name }): Promise<JSX.Element> {
  const { from, to } = reporter;
  const download = (format: string) =>
    orgPath(caller, `${PATH}/${name}`, { from, to, space: query.space, limit: ROWS_DOWNLOADED, format });
  return (
    <Panel title={REPORTS[name].title} hint={PANELS[name].hint} download={download}>
      {PANELS[name].draw(await reporter.run(name), caller)}
    </Panel>
  );
}

async function LeftOut({ reporter }: PageProps): Promise<JSX.Element | null> {
  const items = await reporter.countLeftOut();
  if (items === 0) return null;

  return (
    <Notice>
      Reading of {inDigits(items)} {items === 1 ? "item" : "items"} is left out for the days on which fewer
      than {LEAST_CROWD} people had access, because counts would tell what each of them read. Counting starts
      the day after more people get access.
    </Notice>
  );
}

function AnalyticsPage(props: PageProps): JSX.Element {
  const { caller, query } = props;
  const coversAll = caller.viewer.person.admin && !query.space;
  const reportsOf = (tab: Tab): ReportName[] =>
    TABS[tab].reports.filter((name) => coversAll || !REPORTS[name].wholeOrganisation);
  const tabs = (Object.keys(TABS) as Tab[]).filter((tab) => reportsOf(tab).length > 0);
  const current = tabs.includes(query.tab) ? query.tab : "reading";

  return (
    <AdminFrame
      caller={caller}
      current={PATH}
      title="Analytics"
      lead="Covers what you administer and may open. Days are in UTC."
      assets={["analytics.css"]}
    >
      <Filters {...props} />
      <Tabs
        label="Reports"
        of={tabs.map((tab) => ({
          name: TABS[tab].label,
          href: orgPath(caller, PATH, { ...query, tab }),
          current: tab === current,
        }))}
      />
      {TABS_BY_ITEM.includes(current) && <LeftOut {...props} />}
      {reportsOf(current).map((name) => (
        <ReportPanel {...props} name={name} />
      ))}
    </AdminFrame>
  );
}

export function reportPages(services: ReportServices, guard: Guard<SignedIn>): Route[] {
  return [
    route({
      method: "GET",
      path: `${ORG}${PATH}`,
      lane: "report",
      summary: "The analytics page",
      guard,
      query: pageQuery,
      async handle({ caller, query }) {
        const reporter = await openReports(services, caller, { ...query, limit: ROWS_SHOWN });
        return html(<AnalyticsPage caller={caller} query={query} reporter={reporter} />);
      },
    }),
    route({
      method: "GET",
      path: `${ORG}${PATH}/:report`,
      lane: "report",
      summary: "Download a report",
      guard,
      params: z.object({ report: z.enum(REPORT_NAMES) }),
      query: reportQuery,
      handle: ({ caller, params, query }) => respondWithReport(services, caller, params.report, query),
    }),
  ];
}
