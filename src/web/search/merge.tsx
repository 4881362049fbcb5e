import { z } from "zod";
import { id } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { mergeQuestions } from "../../qa/merging.ts";
import { requirePost } from "../../qa/posts.ts";
import { requirePrivilege } from "../../qa/privileges.ts";
import { findSimilar } from "../../search/duplicates/similar.ts";
import type { Search } from "../../search/search.ts";
import { Field, HiddenFields } from "../components.tsx";
import type { PageGuards } from "../guards.ts";
import { ORG } from "../paths.ts";
import { pastedQuestion } from "../qa/closing.tsx";
import { type Composer, composerPage, draftRoute } from "../qa/drafts.tsx";
import { DraftForm } from "../qa/editor.tsx";
import { postAction, threadPath } from "../qa/paths.ts";

const OFFERED = 5;

const composer: Composer = {
  title: "Merge into another question",
  Form: ({ draft }) => (
    <DraftForm draft={draft}>
      <Field label="The question that stays" hint="Paste the address of a question in the same space.">
        <input name="into" value={draft.fields.into} required />
      </Field>
      <button type="submit" class="primary">
        Merge
      </button>
    </DraftForm>
  ),
};

export function mergePages(search: Search, { signedIn: guard }: PageGuards): Route[] {
  const { qa } = search;
  const path = `${ORG}/questions/:id/merge`;
  return [
    route({
      method: "GET",
      path,
      summary: "The form that merges a question into another",
      guard,
      params: z.object({ id }),
      async handle({ caller, params }) {
        const post = await requirePost(qa, caller, { kind: "question", id: params.id });
        const { title, space } = post.question;
        await requirePrivilege(qa, caller, "close", space.id);
        const action = postAction(caller, post, "merge");
        const { items } = await findSimilar(search, caller, { title, space: space.id, limit: OFFERED + 1 });
        const others = items.filter((other) => other.id !== post.id).slice(0, OFFERED);
        const lead = (
          <>
            <p class="muted">
              <a href={threadPath(caller, post.id)}>{title}</a>
              <br />
              Its answers move with their votes, and its address leads to the other question. This cannot be
              undone.
            </p>
            <ul class="items">
              {others.map((other) => (
                <li class="item">
                  <a href={other.url}>
                    <bdi>{other.title}</bdi>
                  </a>
                  <form method="post" action={action}>
                    <HiddenFields values={{ into: other.id }} />
                    <button type="submit">Merge into this</button>
                  </form>
                </li>
              ))}
            </ul>
          </>
        );
        return composerPage(composer, { action, fields: {}, visitor: caller }, lead);
      },
    }),
    draftRoute({
      path,
      summary: "Merge a question into another",
      guard,
      composer,
      input: z.strictObject({ into: pastedQuestion }),
      submit: async ({ caller, id, input }) =>
        threadPath(caller, await mergeQuestions(qa, caller, id, input.into)),
    }),
  ];
}
