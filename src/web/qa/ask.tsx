import type { JSX } from "hono/jsx/jsx-runtime";
import { z } from "zod";
import { namedSpaces } from "../../permissions/visible.ts";
import type { Named } from "../../platform/fields.ts";
import { type Route, route } from "../../platform/http/route.ts";
import { newQuestion, topics } from "../../qa/fields.ts";
import { ask } from "../../qa/posting.ts";
import type { Qa } from "../../qa/qa.ts";
import { EmptyState, Field, Options } from "../components.tsx";
import type { PageGuards, Visitor } from "../guards.ts";
import { ORG, orgPath } from "../paths.ts";
import { html } from "../responses.ts";
import { SimilarQuestions } from "../search/similar.tsx";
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
import { QaLayout } from "./parts.tsx";
import { threadPath } from "./paths.ts";

export const typedTopics = z
  .string()
  .transform((text): unknown => splitTopics(text))
  .pipe(topics);

export function writableSpaces(visitor: Visitor): Named[] {
  return visitor.viewer ? namedSpaces(visitor, "writer") : [];
}

export function SpaceField({
  draft: { visitor, fields },
  hint,
}: {
  draft: Draft;
  hint: string;
}): JSX.Element {
  // Without a visitor nothing is known but the choice that was sent.
  const spaces = visitor ? writableSpaces(visitor) : [{ id: fields.space ?? "", name: fields.space ?? "" }];
  const isOnlyChoice = spaces.length === 1 && !fields.space;
  return (
    <Field label="Space" hint={hint}>
      <select name="space" required>
        {!isOnlyChoice && <option value="">Choose a space</option>}
        <Options of={spaces} selected={fields.space} />
      </select>
    </Field>
  );
}

const composer: Composer = {
  title: "Ask a question",
  Form: ({ draft }) => (
    <DraftForm draft={draft}>
      <TitleField draft={draft} />
      {draft.visitor?.viewer && <SimilarQuestions caller={draft.visitor} />}
      <BodyField draft={draft} label="Details" />
      <div class="pair">
        <TopicsField draft={draft} />
        <SpaceField draft={draft} hint="Everyone who reads the space will see the question." />
      </div>
      <SendButtons label="Post question" />
    </DraftForm>
  ),
};

export function askRoutes(qa: Qa, { signedIn: guard }: PageGuards): Route[] {
  const path = `${ORG}/ask`;
  return [
    route({
      method: "GET",
      path,
      summary: "The form for a new question, filled in from the query",
      guard,
      query: z.object({ title: z.string(), topics: z.string(), space: z.string() }).partial(),
      async handle({ caller, query }) {
        if (writableSpaces(caller).length > 0) {
          return composerPage(composer, { action: orgPath(caller, "/ask"), fields: query, visitor: caller });
        }
        return html(
          <QaLayout title={composer.title} visitor={caller}>
            <h1>{composer.title}</h1>
            <EmptyState title="There is no space that you may write in">
              Asking needs the role writer in a space. Its admins can give you that.
            </EmptyState>
          </QaLayout>,
        );
      },
    }),
    draftRoute({
      path,
      summary: "Ask a question, or preview it",
      guard,
      composer,
      input: newQuestion.extend({ topics: typedTopics.default([]) }),
      submit: async ({ caller, input, key }) => threadPath(caller, await ask(qa, caller, input, key)),
    }),
  ];
}
