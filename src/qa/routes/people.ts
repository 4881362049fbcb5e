import { z } from "zod";
import type { Guards } from "../../identity/guards.ts";
import { id, named, pageOf, pagingQuery } from "../../platform/fields.ts";
import { API, type Route, route } from "../../platform/http/route.ts";
import { countUnread, listInbox, markInboxRead, notificationId, notificationSchema } from "../inbox.ts";
import { ledgerLine, listWritten, profileSchema, readLedger, readProfile, writtenPost } from "../profiles.ts";
import type { Qa } from "../qa.ts";

export function peopleRoutes(qa: Qa, guards: Guards): Route[] {
  const get = { method: "GET", guard: guards.person } as const;
  const params = z.object({ id });
  return [
    route({
      ...get,
      path: `${API}/me`,
      summary: "The calling person",
      returns: named.extend({ reputation: z.number() }),
      async handle({ caller: { org, viewer } }) {
        const { id, name } = viewer.person;
        return { id, name, reputation: await qa.reputationOf(org, id) };
      },
    }),
    route({
      ...get,
      path: `${API}/users/:id/profile`,
      summary: "A person's reputation, and how many of their posts the caller may see",
      params,
      returns: profileSchema,
      handle: ({ caller, params }) => readProfile(qa, caller, params.id),
    }),
    route({
      ...get,
      path: `${API}/users/:id/reputation`,
      summary: "The ledger that explains a person's reputation",
      params,
      query: pagingQuery,
      returns: pageOf(ledgerLine),
      handle: ({ caller, params, query }) => readLedger(qa, caller, params.id, query),
    }),
    route({
      ...get,
      path: `${API}/users/:id/contributions`,
      summary: "A person's questions and answers, newest first",
      params,
      query: pagingQuery,
      returns: pageOf(writtenPost),
      handle: ({ caller, params, query }) => listWritten(qa, caller, params.id, query),
    }),
    route({
      ...get,
      path: `${API}/inbox`,
      summary: "Answers, comments and acceptances on the person's posts, newest first",
      query: pagingQuery,
      returns: pageOf(notificationSchema).extend({ unread: z.number() }),
      handle: async ({ caller, query }) => ({
        ...(await listInbox(qa, caller, query)),
        unread: await countUnread(qa, caller),
      }),
    }),
    route({
      method: "POST",
      path: `${API}/inbox/read`,
      summary: "Mark the inbox as read, or only up to one notification",
      guard: guards.person,
      body: z.strictObject({ upTo: notificationId.optional() }),
      handle: ({ caller, body }) => markInboxRead(qa, caller, body.upTo),
    }),
  ];
}
