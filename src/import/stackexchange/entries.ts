import { MAX_TOPICS } from "../../qa/fields.ts";
import type { ImportedAsSent, ImportedList } from "../../qa/importing/records.ts";
import type { Entry } from "../check.ts";
import type { Dump } from "./dump.ts";
import type { DumpFile, DumpRow } from "./rows.ts";
import { hasPost, type Survey } from "./survey.ts";
import { toMarkdown } from "./to-markdown.ts";

/** Each list of the import as the API takes it, read from the dump on demand. */
export function entriesOf(
  dump: Dump,
  survey: Survey,
  prefix: string,
): Record<ImportedList, () => AsyncGenerator<Entry[]>> {
  const idOf = (id: number): string => `${prefix}-${id}`;
  const idIf = (id: number | undefined): string | undefined => (id === undefined ? undefined : idOf(id));

  async function* convert<File extends DumpFile, List extends ImportedList>(
    name: File,
    bodyOf: (row: DumpRow<File>) => ImportedAsSent<List> | false,
  ): AsyncGenerator<Entry[]> {
    for await (const rows of dump.read(name)) {
      yield rows.flatMap((row) => {
        const body = bodyOf(row);
        return body ? [{ line: row.line, body }] : [];
      });
    }
  }

  /** The score is the truth: a dump's votes are not always complete. They only say how it splits. */
  function postOf({ Id, Score, Body, OwnerUserId, CreationDate, LastEditDate }: DumpRow<"posts">) {
    const down = Math.max(survey.downVotes.get(Id) ?? 0, -Score);
    const author = idIf(OwnerUserId);
    return {
      id: idOf(Id),
      author,
      body: toMarkdown(Body),
      up: Score + down,
      down,
      createdAt: CreationDate,
      editedAt: LastEditDate,
    };
  }

  return {
    async *people() {
      yield* convert<"users", "people">("users", ({ Id, DisplayName }) => ({
        id: idOf(Id),
        name: DisplayName || idOf(Id),
      }));
      yield [...survey.unnamed].map((id) => ({ line: 0, body: { id: idOf(id), name: idOf(id) } }));
    },
    questions: () =>
      convert<"posts", "questions">("posts", (post) => {
        if (post.PostTypeId !== "1") return false;
        const duplicate = survey.duplicates.get(post.Id);
        return {
          ...postOf(post),
          title: post.Title,
          topics: post.Tags.slice(0, MAX_TOPICS),
          activeAt: post.LastActivityDate,
          closedAt: post.ClosedDate ?? duplicate?.at,
          duplicateOf: idIf(duplicate?.original),
        };
      }),
    answers: () =>
      convert<"posts", "answers">("posts", (post) => {
        if (post.PostTypeId !== "2" || !survey.answers.has(post.Id)) return false;
        return {
          ...postOf(post),
          question: idOf(post.ParentId),
          accepted: survey.questions.get(post.ParentId) === post.Id,
        };
      }),
    comments: () =>
      convert<"comments", "comments">("comments", ({ Id, PostId, UserId, Text, CreationDate }) => {
        if (!hasPost(survey, PostId)) return false;
        return {
          id: `${prefix}-comment-${Id}`,
          post: idOf(PostId),
          author: idIf(UserId),
          body: Text,
          createdAt: CreationDate,
        };
      }),
  };
}
