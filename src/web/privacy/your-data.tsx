import type { JSX } from "hono/jsx/jsx-runtime";
import { json, type Route, route } from "../../platform/http/route.ts";
import { type ExportServices, exportPerson, HISTORY_WITHHELD } from "../../privacy/export.ts";
import { Notice } from "../components.tsx";
import type { PageGuards, SignedIn } from "../guards.ts";
import { Layout } from "../layout.tsx";
import { ORG, orgPath } from "../paths.ts";
import { html } from "../responses.ts";
import { isProven } from "../sign-in/sessions.ts";

const KEPT = [
  ["Who you are", "Your name, email address and groups, as your company's wiki or directory gives them."],
  [
    "What you read",
    "It keeps pages that you have read off your home page, and counts towards what is trending. Colleagues and admins see totals, never what you read.",
  ],
  [
    "How you use Foyer",
    "How often you open the home page, what you click there, and searches that found nothing. Admins see only totals.",
  ],
  ["What you choose", "Your likes and votes, the pages that you hide, and what you follow."],
  ["What you write", "Your questions, answers, comments and posts. People who may open them see your name."],
];

function YourData({ caller }: { caller: SignedIn }): JSX.Element {
  return (
    <Layout title="Your data" visitor={caller} assets={["your-data.css"]}>
      <div class="your-data">
        <h1>Your data</h1>
        <p class="muted">What Foyer keeps about you, and why.</p>
        <dl>
          {KEPT.map(([what, why]) => (
            <div>
              <dt>{what}</dt>
              <dd>{why}</dd>
            </div>
          ))}
        </dl>
        <h2>Take a copy</h2>
        {isProven(caller) ? (
          <p>One JSON file holds all of it. It can be downloaded only from your own sign-in.</p>
        ) : (
          <Notice>{HISTORY_WITHHELD}</Notice>
        )}
        <form method="post" action={orgPath(caller, "/your-data")}>
          <button type="submit" class="primary">
            Download my data
          </button>
        </form>
        <h2>Have it erased</h2>
        <p>
          Ask an admin to erase you from Foyer. Your history goes for good. What you wrote stays for your
          colleagues, without your name, so first delete anything that you do not want to leave behind.
        </p>
      </div>
    </Layout>
  );
}

/** There is no API call for the download: the wiki's key can act as anyone, and must not learn what they read. */
export function yourDataRoutes(services: ExportServices, { signedIn: guard }: PageGuards): Route[] {
  const path = `${ORG}/your-data`;
  return [
    route({
      method: "GET",
      path,
      summary: "What is kept about the person",
      guard,
      handle: ({ caller }) => html(<YourData caller={caller} />),
    }),
    route({
      method: "POST",
      path,
      summary: "Download the person's own data",
      guard,
      async handle({ caller }) {
        const download = await exportPerson(services, caller, { withHistory: isProven(caller) });
        const response = json(JSON.stringify(download, null, 2));
        response.headers.set("content-disposition", 'attachment; filename="foyer-data.json"');
        return response;
      },
    }),
  ];
}
