import { anyOf, type Db } from "../platform/database/database.ts";

/** For lists of these topics, what `presentNames` gives. */
export async function readRenaming(
  db: Db,
  org: string,
  topics: string[],
): Promise<(some: string[]) => string[]> {
  const rows = await db
    .selectFrom("topic_aliases")
    .select(["alias", "topic"])
    .where("org", "=", org)
    .where("alias", "=", anyOf(new Set(topics)))
    .execute();
  return (some) => [
    ...new Set(some.map((topic) => rows.find(({ alias }) => alias === topic)?.topic ?? topic)),
  ];
}

/** The topics by their present names, each once. */
export async function presentNames(db: Db, org: string, topics: string[]): Promise<string[]> {
  return topics.length === 0 ? [] : (await readRenaming(db, org, topics))(topics);
}
