import { anyOf, type Db } from "../platform/database/database.ts";

/** The topics by their present names, each once. */
export async function presentNames(db: Db, org: string, topics: string[]): Promise<string[]> {
  if (topics.length === 0) return [];
  const rows = await db
    .selectFrom("topic_aliases")
    .select(["alias", "topic"])
    .where("org", "=", org)
    .where("alias", "=", anyOf(topics))
    .execute();
  return [...new Set(topics.map((topic) => rows.find(({ alias }) => alias === topic)?.topic ?? topic))];
}
