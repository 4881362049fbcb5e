import { sql } from "kysely";
import { anyOf, jsonb } from "../../platform/database/database.ts";
import { recount } from "../recount.ts";
import { authorsOf, clash, type Importing, type StoredPost } from "./batch.ts";
import type { Imported } from "./records.ts";

type ImportedPost = Imported<"questions" | "answers">;

/** Refuses a different post that happens to have a stored one's id. */
export function requireSamePosts(posts: ImportedPost[], stored: Map<string, StoredPost>): void {
  for (const post of posts) {
    const known = stored.get(post.id);
    const isSame = known?.created_at.getTime() === post.createdAt && known.number > 0 === "question" in post;
    if (known && !isSame) throw clash(post.id, "is a different one");
  }
}

/** Those that someone has edited in Foyer, whose text an import leaves alone. */
export async function editedHere(
  { transaction, org }: Importing,
  posts: ImportedPost[],
): Promise<Set<string>> {
  const rows = await transaction
    .selectFrom("post_revisions")
    .select("post")
    .where("org", "=", org)
    .where("post", "=", anyOf(posts.map(({ id }) => id)))
    .execute();
  return new Set(rows.map(({ post }) => post));
}

/** Adds or updates posts of locked questions, and counts their votes. Returns the ids of those that changed. */
export async function writePosts(
  importing: Importing,
  posts: (ImportedPost & { question: string; number: number })[],
): Promise<string[]> {
  const { transaction, org, now } = importing;
  const authorOf = await authorsOf(importing, posts);
  const rows = posts.map((post) => ({
    question: post.question,
    id: post.id,
    number: post.number,
    author: authorOf(post),
    body: post.body,
    anonymous_up: post.up,
    anonymous_down: post.down,
    created_at: new Date(post.createdAt),
    edited_at: post.editedAt ? new Date(post.editedAt) : null,
  }));
  const columns = sql`question, id, number, author, body, anonymous_up, anonymous_down, created_at, edited_at`;
  const takesText = sql`(
    stored.body <> excluded.body and not exists (select from post_revisions where org = ${org} and post = stored.id))`;
  const written = await sql<{ id: string }>`
    insert into qa_posts as stored (org, ${columns})
    select ${org}, ${columns} from jsonb_populate_recordset(null::qa_posts, ${jsonb(rows)}) order by id
    on conflict (org, id) do update set
      anonymous_up = excluded.anonymous_up, anonymous_down = excluded.anonymous_down,
      body = case when ${takesText} then excluded.body else stored.body end,
      edited_at = case when ${takesText} then excluded.edited_at else stored.edited_at end,
      revision = stored.revision + ${takesText}::integer
    where ${takesText} or (stored.anonymous_up, stored.anonymous_down) <> (excluded.anonymous_up, excluded.anonymous_down)
    returning id`.execute(transaction);
  const ids = written.rows.map(({ id }) => id);
  await recount(transaction, org, ids, now);
  return ids;
}
