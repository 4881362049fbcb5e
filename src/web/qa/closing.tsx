import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import { id, unlessBlank } from "../../platform/fields.ts";
import { percentDecoded, type Route, route } from "../../platform/http/route.ts";
import { CLOSE_REASONS, closeRequest, VOTES_TO_CLOSE, voteToClose, voteToReopen } from "../../qa/closing.ts";
import { requirePost } from "../../qa/posts.ts";
import { requirePrivilege } from "../../qa/privileges.ts";
import type { Qa } from "../../qa/qa.ts";
import { Field } from "../components.tsx";
import type { PageGuards } from "../guards.ts";
import { ORG } from "../paths.ts";
import { redirect } from "../responses.ts";
import { type Composer, composerPage, draftRoute } from "./drafts.tsx";
import { type Draft, DraftForm } from "./editor.tsx";
import { postAction, threadPath } from "./paths.ts";

export const CLOSE_LABELS = new Map<string | null, string>(
  Object.entries({
    duplicate: "It has been asked before.",
    "off-topic": "It does not belong here.",
    unclear: "It is unclear what is asked.",
    outdated: "It is out of date.",
    other: "There is another reason.",
  } satisfies Record<(typeof CLOSE_REASONS)[number], string>),
);

/** People paste a question's address rather than its id. */
export const pastedQuestion = z
  .string()
  .transform((text) => {
    const inAddress = /\/questions\/([^/?#\s]+)/.exec(text)?.[1];
    return inAddress ? percentDecoded(inAddress, "The address") : text.trim();
  })
  .pipe(id);

function CloseForm({ draft }: { draft: Draft }): JSX.Element {
  return (
    <DraftForm draft={draft}>
      <fieldset class="choices">
        <legend>Why?</legend>
        {CLOSE_REASONS.map((reason) => (
          <label>
            <input
              type="radio"
              name="reason"
              value={reason}
              checked={reason === draft.fields.reason}
              required
            />{" "}
            {CLOSE_LABELS.get(reason)}
          </label>
        ))}
      </fieldset>
      <Field
        label="The original, if it has been asked before"
        hint="Paste the address of a question in the same space."
      >
        <input name="duplicateOf" value={draft.fields.duplicateOf} />
      </Field>
      <button type="submit" class="primary">
        Vote to close
      </button>
    </DraftForm>
  );
}

const closing: Composer = { title: "Close the question", Form: CloseForm };

const reopening: Composer = {
  title: "Reopen the question",
  Form: ({ draft }) => (
    <form method="post" action={draft.action}>
      <button type="submit" class="primary">
        Vote to reopen
      </button>
    </form>
  ),
};

export function closingRoutes(qa: Qa, { signedIn: guard }: PageGuards): Route[] {
  const path = `${ORG}/questions/:id/close`;
  const params = z.object({ id });
  return [
    route({
      method: "GET",
      path,
      summary: "The form for a vote to close or reopen a question",
      guard,
      params,
      async handle({ caller, params }) {
        const post = await requirePost(qa, caller, { kind: "question", id: params.id });
        const { question } = post;
        await requirePrivilege(qa, caller, "close", question.space.id);
        const { closed } = (await qa.threads.read(caller, question, { sort: "best", limit: 1 })).shared;
        const lead = (
          <p class="muted">
            <a href={threadPath(caller, post.id)}>{question.title}</a>
            <br />
            {caller.viewer.holds("admin", question.space.id)
              ? "You are an admin of this space, so your vote decides."
              : `It takes ${VOTES_TO_CLOSE} votes, or one by an admin of the space.`}
          </p>
        );
        const action = postAction(caller, post, closed ? "reopen" : "close");
        return composerPage(closed ? reopening : closing, { action, fields: {}, visitor: caller }, lead);
      },
    }),
    draftRoute({
      path,
      summary: "Vote to close a question",
      guard,
      composer: closing,
      input: closeRequest.extend({ duplicateOf: unlessBlank(pastedQuestion) }),
      async submit({ caller, id, input }) {
        await voteToClose(qa, caller, id, input);
        return threadPath(caller, id);
      },
    }),
    route({
      method: "POST",
      path: `${ORG}/questions/:id/reopen`,
      summary: "Vote to reopen a question",
      guard,
      params,
      async handle({ caller, params }) {
        await voteToReopen(qa, caller, params.id);
        return redirect(threadPath(caller, params.id));
      },
    }),
  ];
}
