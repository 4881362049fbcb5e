import type { Child } from "hono/jsx";
import type { JSX } from "hono/jsx/jsx-runtime";
import { STALE_AFTER_DAYS } from "../../analytics/reports/reading.ts";
import type { ReportName, RowOf } from "../../analytics/reports/reports.ts";
import { LEAST_CROWD, LEAST_PEOPLE } from "../../analytics/thresholds.ts";
import { WebLink } from "../components.tsx";
import type { SignedIn } from "../guards.ts";
import { threadPath } from "../qa/paths.ts";
import { Bars, ByDay, percent } from "./charts.tsx";
import { Figures, Totals } from "./parts.tsx";

function sum<Field extends string>(rows: Record<Field, number>[], field: Field): number {
  return rows.reduce((total, row) => total + row[field], 0);
}

const shareOf = (part: number, whole: number): string => percent(whole > 0 ? part / whole : null);

function Named({
  caller,
  space,
  children,
}: {
  caller: SignedIn;
  space: string;
  children?: Child;
}): JSX.Element {
  return (
    <>
      <bdi>{children}</bdi>
      <small dir="auto">{caller.resident.access.spaces.get(space)?.name}</small>
    </>
  );
}

const pageCell = (caller: SignedIn) => (page: { title: string; url: string; space: string }) => (
  <Named caller={caller} space={page.space}>
    <WebLink url={page.url}>{page.title}</WebLink>
  </Named>
);

type Panels = { [Name in ReportName]: { hint: string; draw(rows: RowOf<Name>[], caller: SignedIn): Child } };

/** How each report appears on the analytics page. */
export const PANELS: Panels = {
  activity: {
    hint: "Readers are the different people who viewed something that day.",
    draw: (rows) => (
      <>
        <Totals
          totals={{
            Views: sum(rows, "views"),
            "Readers a day": Math.round(sum(rows, "readers") / rows.length),
            Likes: sum(rows, "likes"),
            Comments: sum(rows, "comments"),
          }}
        />
        <ByDay rows={rows} lines={{ Views: (row) => row.views, Readers: (row) => row.readers }} />
      </>
    ),
  },
  "top-pages": {
    hint: "The pages with the most readers.",
    draw: (rows, caller) => (
      <Figures
        rows={rows}
        columns={{
          Page: pageCell(caller),
          Readers: (row) => row.readers,
          Views: (row) => row.views,
          Likes: (row) => row.likes,
        }}
        empty={`No page had ${LEAST_PEOPLE} readers in this period.`}
      />
    ),
  },
  "rising-pages": {
    hint: "Readers in the last seven days of the period, against the seven before.",
    draw: (rows, caller) => (
      <Figures
        rows={rows}
        columns={{
          Page: pageCell(caller),
          Before: (row) => row.readersBefore,
          Readers: (row) => row.readers,
          Gain: (row) => `+${row.gain}`,
        }}
        empty="No page gained readers."
      />
    ),
  },
  "stale-pages": {
    hint: `Still read, but not updated for ${STALE_AFTER_DAYS} days. Worth a check.`,
    draw: (rows, caller) => (
      <Figures
        rows={rows}
        columns={{ Page: pageCell(caller), Readers: (row) => row.readers, Updated: (row) => row.updated }}
        empty="Nothing that people read is that old."
      />
    ),
  },
  questions: {
    hint: "By the day on which they were asked.",
    draw: (rows) => (
      <>
        <Totals
          totals={{
            Asked: sum(rows, "questions"),
            Answered: shareOf(sum(rows, "answered"), sum(rows, "questions")),
          }}
        />
        <ByDay rows={rows} lines={{ Asked: (row) => row.questions, Answered: (row) => row.answered }} />
      </>
    ),
  },
  "answer-times": {
    hint: "How long the period's questions waited.",
    draw: (rows) => <Bars bars={rows.map(({ wait, questions }) => ({ name: wait, value: questions }))} />,
  },
  "unanswered-questions": {
    hint: "Open questions of the period, longest waiting first.",
    draw: (rows, caller) => (
      <Figures
        rows={rows}
        columns={{
          Question: ({ id, title, space }) => (
            <Named caller={caller} space={space}>
              <a href={threadPath(caller, id)}>{title}</a>
            </Named>
          ),
          Asked: (row) => row.asked,
        }}
        empty="No question is waiting."
      />
    ),
  },
  "empty-searches": {
    hint: `What ${LEAST_PEOPLE} or more people looked for in vain. Each is a page to write.`,
    draw: (rows) => (
      <Figures
        rows={rows}
        columns={{ Search: (row) => <bdi>{row.words}</bdi>, People: (row) => row.people }}
        empty="No such search in this period."
      />
    ),
  },
  home: {
    hint: "Clicks on the pages that these reports cover, for each time that anyone was shown the home page.",
    draw: (rows) => (
      <>
        <Totals
          totals={{
            Impressions: sum(rows, "impressions"),
            Clicks: sum(rows, "clicks"),
            "Click-through": shareOf(sum(rows, "clicks"), sum(rows, "impressions")),
          }}
        />
        <ByDay rows={rows} lines={{ "Click-through": (row) => row.clickThrough }} isShare />
      </>
    ),
  },
  groups: {
    hint: `How many members read anything in the latest week with readers. Only groups of ${LEAST_CROWD} or more.`,
    draw: (rows) => (
      <Figures
        rows={rows.filter(({ week }) => week === rows[0]?.week)}
        columns={{
          [`Group, week of ${rows[0]?.week}`]: (row) => <bdi>{row.name}</bdi>,
          Members: (row) => row.members,
          Readers: (row) => row.readers,
          Reach: (row) => percent(row.reach),
        }}
        empty="No such group had readers in this period."
      />
    ),
  },
};
