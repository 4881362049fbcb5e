import { type RawBuilder, sql } from "kysely";
import { z } from "zod";
import { DAY } from "../../platform/clock.ts";
import { inSpaces } from "../../platform/database/database.ts";
import { questionsOf } from "../question-times.ts";
import { count, day, everyDay, type ReportRequest, report } from "./report.ts";

function askedInPeriod({ scope, from, to }: ReportRequest): RawBuilder<unknown> {
  return sql`${questionsOf(scope.org)}
    where ${inSpaces(scope.spaces)} and created_at >= ${new Date(from)} and created_at < ${new Date(Date.parse(to) + DAY)}`;
}

export const questions = report(
  { day, questions: count, answered: count, medianHoursToAnswer: z.number().nullable() },
  {
    title: "Questions by day",
    async run(request) {
      const { rows } = await sql<{ day: string }>`
        select day, count(*) as questions, count(hours) as answered,
          percentile_cont(0.5) within group (order by hours) as "medianHoursToAnswer"
        from ${askedInPeriod(request)} group by day`.execute(request.db);
      return everyDay(request.days, rows, { questions: 0, answered: 0, medianHoursToAnswer: null });
    },
  },
);

/** Each with the hours at which it begins. */
const WAITS = {
  "Under 1 hour": 0,
  "1 to 4 hours": 1,
  "4 to 24 hours": 4,
  "1 to 7 days": 24,
  "Over 7 days": 168,
};

export const answerTimes = report(
  { wait: z.string(), questions: count },
  {
    title: "Time to first answer",
    async run(request) {
      const { rows } = await sql<{ place: number; questions: number }>`
        select coalesce(width_bucket(hours, ${Object.values(WAITS)}::float8[]), 0) as place, count(*) as questions
        from ${askedInPeriod(request)} group by place`.execute(request.db);
      const at = (wanted: number) => rows.find(({ place }) => place === wanted)?.questions ?? 0;
      return [
        ...Object.keys(WAITS).map((wait, index) => ({ wait, questions: at(index + 1) })),
        { wait: "No answer yet", questions: at(0) },
      ];
    },
  },
);

export const unansweredQuestions = report(
  { id: z.string(), title: z.string(), space: z.string(), asked: day },
  {
    title: "Unanswered questions",
    async run(request) {
      const { rows } = await sql<{ id: string; title: string; space: string; asked: string }>`
        select id, title, space, day as asked from ${askedInPeriod(request)} and hours is null and closed_at is null
        order by created_at, id limit ${request.limit}`.execute(request.db);
      return rows;
    },
  },
);
