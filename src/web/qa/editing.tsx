import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import { requireRole } from "../../permissions/visible.ts";
import { id } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { Problem } from "../../platform/problem.ts";
import { editPost, listRevisions, POST_EDITS, type PostEdit, type Revision } from "../../qa/editing.ts";
import { POST_KINDS, type PostKind, type PostName, requirePost } from "../../qa/posts.ts";
import { requirePrivilege } from "../../qa/privileges.ts";
import type { Qa } from "../../qa/qa.ts";
import { HiddenFields, Notice } from "../components.tsx";
import type { PageGuards, SignedIn } from "../guards.ts";
import { ORG } from "../paths.ts";
import { redirect } from "../responses.ts";
import { typedTopics } from "./ask.tsx";
import { type Composer, composerPage, draftRoute } from "./drafts.tsx";
import {
  BodyField,
  type Draft,
  DraftForm,
  SendButtons,
  splitTopics,
  TitleField,
  TopicsField,
} from "./editor.tsx";
import { postAction, threadPath } from "./paths.ts";
import { Changes } from "./revisions.tsx";

const revision = z.coerce.number().int().min(1);

const INPUTS: Record<PostKind, z.ZodType<PostEdit>> = {
  question: POST_EDITS.question.extend({ revision, topics: typedTopics.optional() }),
  answer: POST_EDITS.answer.extend({ revision }),
};

const composerFor = (kind: PostKind): Composer => ({
  title: `Edit the ${kind}`,
  Form: ({ draft }) => (
    <DraftForm draft={draft}>
      <HiddenFields values={{ revision: draft.fields.revision }} />
      {kind === "question" && <TitleField draft={draft} />}
      <BodyField
        draft={draft}
        label={kind === "question" ? "Details" : "Answer"}
        required={kind === "answer"}
      />
      {kind === "question" && <TopicsField draft={draft} />}
      <SendButtons label="Save changes">
        <a class="button quiet" href={draft.action.replace(/\/edit$/, "/link")} data-discard>
          Cancel
        </a>
      </SendButtons>
    </DraftForm>
  ),
});

function Conflict({ theirs, mine }: { theirs: Revision; mine: PostEdit }): JSX.Element {
  return (
    <>
      <Notice tone="warning">
        <bdi>{theirs.editor.name}</bdi> saved another version while you were editing. Your text is still here,
        and is not saved yet. Saving it again makes these changes to their version:
      </Notice>
      <Changes before={theirs} after={{ ...theirs, ...mine }} />
    </>
  );
}

export function editingRoutes(qa: Qa, { signedIn: guard }: PageGuards): Route[] {
  const latestRevision = async (caller: SignedIn, name: PostName): Promise<Revision> =>
    (await listRevisions(qa, caller, name, { limit: 1 })).items[0] as Revision;

  async function save(
    caller: SignedIn,
    name: PostName,
    typed: PostEdit,
    draft: Draft,
  ): Promise<string | Response> {
    const { topics } = await latestRevision(caller, name);
    // A topic that came through the API may hold a comma. Left alone, it must not be split.
    const isUntouched = String(splitTopics(topics?.join())) === String(typed.topics);
    const edit = isUntouched && topics ? { ...typed, topics } : typed;
    try {
      return threadPath(caller, (await editPost(qa, caller, name, edit)).question, name.id);
    } catch (error) {
      if (!(error instanceof Problem) || error.status !== 409) throw error;
      const theirs = await latestRevision(caller, name);
      const fields = { ...draft.fields, revision: String(theirs.revision) };
      return composerPage(
        composerFor(name.kind),
        { ...draft, fields },
        <Conflict theirs={theirs} mine={edit} />,
        409,
      );
    }
  }

  return POST_KINDS.flatMap((kind) => [
    route({
      method: "GET",
      path: `${ORG}/${kind}s/:id/edit`,
      summary: `The form that edits the ${kind}`,
      guard,
      params: z.object({ id }),
      async handle({ caller, params }) {
        const post = await requirePost(qa, caller, { kind, id: params.id });
        const space = post.question.space.id;
        requireRole(caller, "writer", space);
        if (post.author !== caller.viewer.person.id) await requirePrivilege(qa, caller, "edit", space);
        const { title, topics, body, revision } = await latestRevision(caller, post);
        const fields = { title: title ?? "", topics: topics?.join(", "), body, revision: String(revision) };
        return composerPage(composerFor(kind), {
          action: postAction(caller, post, "edit"),
          fields,
          visitor: caller,
        });
      },
    }),
    draftRoute({
      path: `${ORG}/${kind}s/:id/edit`,
      summary: `Edit the ${kind}, unless someone else did meanwhile`,
      guard,
      composer: composerFor(kind),
      input: INPUTS[kind],
      submit: ({ caller, id, input, draft }) => save(caller, { kind, id }, input, draft),
    }),
    route({
      method: "GET",
      path: `${ORG}/${kind}s/:id/link`,
      summary: `Leads to the ${kind}`,
      guard,
      params: z.object({ id }),
      async handle({ caller, params }) {
        const { id, question } = await requirePost(qa, caller, { kind, id: params.id });
        return redirect(threadPath(caller, question.id, id));
      },
    }),
  ]);
}
