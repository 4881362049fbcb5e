import { z } from "zod";
import { id, unlessBlank } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { accept } from "../../qa/accepting.ts";
import { answerBody } from "../../qa/fields.ts";
import { answer } from "../../qa/posting.ts";
import { POST_KINDS } from "../../qa/posts.ts";
import type { Qa } from "../../qa/qa.ts";
import { vote } from "../../qa/voting.ts";
import { readForm } from "../forms.ts";
import type { PageGuards } from "../guards.ts";
import { ORG } from "../paths.ts";
import { redirect } from "../responses.ts";
import { draftRoute } from "./drafts.tsx";
import { threadPath } from "./paths.ts";
import { AnswerForm } from "./question-page.tsx";

/** The button that was pressed, with 0 to take its vote back. Two names let the focus return to the same one. */
const ballot = z.union([
  z.strictObject({ up: z.enum(["1", "0"]) }),
  z.strictObject({ down: z.enum(["-1", "0"]) }),
]);
const DIRECTIONS = { "1": 1, "0": 0, "-1": -1 } as const;

/** Answering, voting and accepting. */
export function actionRoutes(qa: Qa, { signedIn: guard }: PageGuards): Route[] {
  const form = { method: "POST", guard, params: z.object({ id }), readBody: readForm } as const;
  return [
    draftRoute({
      path: `${ORG}/questions/:id/answers`,
      summary: "Answer a question, or preview the answer",
      guard,
      composer: { title: "Answer the question", Form: AnswerForm },
      input: z.strictObject({ body: answerBody }),
      async submit({ caller, id, input, key }) {
        const posted = await answer(qa, caller, { question: id, ...input }, key);
        return threadPath(caller, posted.question, posted.id);
      },
    }),
    route({
      ...form,
      path: `${ORG}/questions/:id/accept`,
      summary: "Accept an answer, or none",
      body: z.strictObject({ answer: unlessBlank(id) }),
      async handle({ caller, params, body }) {
        await accept(qa, caller, params.id, body.answer ?? null);
        return redirect(threadPath(caller, params.id, body.answer));
      },
    }),
    ...POST_KINDS.map((kind) =>
      route({
        ...form,
        path: `${ORG}/${kind}s/:id/vote`,
        summary: `Vote on the ${kind}`,
        body: ballot,
        async handle({ caller, params: { id }, body }) {
          const dir = DIRECTIONS["up" in body ? body.up : body.down];
          return redirect(threadPath(caller, await vote(qa, caller, { kind, id }, dir), id));
        },
      }),
    ),
  ];
}
