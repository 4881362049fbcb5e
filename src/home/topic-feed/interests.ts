import { sql } from "kysely";
import type { Db } from "../../platform/database/database.ts";
import { type Opened, sharesOf } from "../opened-lately.ts";

export interface Interests {
  /** How many of the topic's questions the person opened, as a share of their most opened topic's. */
  clicks: Map<string, number>;
  /** The topics in which they have earned the most reputation. */
  expertise: string[];
}

export const NO_INTERESTS: Interests = { clicks: new Map(), expertise: [] };

const EXPERT_TOPICS = 5;
/** Of a person's reputation, the latest lines that are looked at. */
const LEDGER_LINES = 200;

async function readExpertise(db: Db, org: string, people: string[]): Promise<string[][]> {
  const { rows } = await sql<{ expertise: string[] }>`
    select array(
      select topic from (
        select post, points from reputation_ledger where org = ${org} and person = wanted.person
        order by position desc limit ${LEDGER_LINES}
      ) as line, lateral (
        select topic from question_topics
        where org = ${org} and question = (select question from qa_posts where org = ${org} and id = line.post) offset 0
      ) as tagged
      group by topic having sum(points) > 0 order by sum(points) desc, topic limit ${EXPERT_TOPICS}
    ) as expertise
    from unnest(${people}::text[]) with ordinality as wanted (person, place) order by place`.execute(db);
  return rows.map(({ expertise }) => expertise);
}

export async function learnInterests(
  db: Db,
  org: string,
  people: string[],
  opening: Promise<Opened[][]>,
): Promise<Interests[]> {
  const [opened, expertise] = await Promise.all([opening, readExpertise(db, org, people)]);
  return opened.map((items, index) => ({
    clicks: sharesOf(items.flatMap(({ topics }) => topics)),
    expertise: expertise[index] ?? [],
  }));
}
