import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { Guards } from "../identity/guards.ts";
import { MINUTE } from "../platform/clock.ts";
import type { Db } from "../platform/database/database.ts";
import { Patience } from "../platform/deadline.ts";
import { id } from "../platform/fields.ts";
import { API, type Route, route } from "../platform/http/route.ts";
import { idOf } from "../platform/item-ref.ts";
import { unavailable } from "../platform/problem.ts";
import { waitForConsumer } from "../platform/stream/catch-up.ts";
import { countRejected } from "../platform/stream/rejects.ts";
import type { Stream } from "../platform/stream/stream.ts";
import { COUNTING, type EventHandler } from "./event-consumer.ts";
import { QUARTER, WEEK } from "./scores.ts";
import type { Tastes } from "./tastes/tastes.ts";
import { createTopLists, type TopListServices } from "./top-lists.ts";

interface Services extends TopListServices {
  db: Db;
  stream: Stream;
  guards: Guards;
  tastes: Tastes;
  relayOutbox(): Promise<void>;
  catchUps: ((org: string) => Promise<void>)[];
  handleEvents: EventHandler;
}

export function aggregateRoutes(services: Services): Route[] {
  const { db, stream, guards, ranker, relayOutbox, catchUps, handleEvents } = services;
  const weekLists = createTopLists(services, WEEK, ([ref, score]) => ({ ref, score }));

  return [
    route({
      method: "POST",
      path: `${API}/admin/refresh`,
      lane: "slow",
      summary: "Wait until all that was acknowledged is counted and ranked",
      guard: guards.backEnd,
      returns: z.object({}),
      async handle({ caller: { org } }) {
        await relayOutbox();
        for (const catchUp of catchUps) await catchUp(org);
        await waitForConsumer(stream, COUNTING, AbortSignal.timeout(2 * MINUTE));
        await services.tastes.learn(org);
        await ranker.rank(org, WEEK);
        await ranker.rank(org, QUARTER);
        return {};
      },
    }),
    route({
      method: "GET",
      path: `${API}/admin/trending`,
      summary: "The organisation's shared list, before anyone's filters",
      // Not for admins as people: it names pages that they may not open.
      guard: guards.backEnd,
      returns: z.object({ items: z.array(z.object({ id, score: z.number() })), rankedAt: z.iso.datetime() }),
      async handle({ caller }) {
        const patience = new Patience(MINUTE);
        const ranking = await weekLists.read(caller, patience, { exactHour: true });
        if (!ranking) throw unavailable("ranking");
        const entries = await ranking.list("all", patience);
        if (entries.length === 0 && patience.degraded.length > 0) throw unavailable("ranking");
        const refs = entries.map(({ ref }) => ref);
        const nodes = await caller.resident.items.load(refs, caller.versions);
        return {
          items: entries
            .filter((_, index) => nodes[index]?.item)
            .map(({ ref, score }) => ({ id: idOf(ref), score })),
          rankedAt: new Date(ranking.rankedAt).toISOString(),
        };
      },
    }),
    route({
      method: "GET",
      path: `${API}/stream`,
      summary: "Count the malformed messages that were set aside",
      guard: guards.operator,
      returns: z.object({ rejectedMessages: z.number() }),
      handle: async () => ({ rejectedMessages: await countRejected(db) }),
    }),
    route({
      method: "POST",
      path: `${API}/stream/replay`,
      lane: "slow",
      summary: "Count the retained events again, from the start of the topic",
      guard: guards.operator,
      returns: z.object({ messages: z.number() }),
      async handle({ context }) {
        // A consumer of its own, so that live events are counted meanwhile.
        const subscription = { topic: COUNTING.topic, consumer: `replay-${randomUUID()}` };
        let messages = 0;
        const stop = await stream.consume(subscription, async (batch) => {
          await handleEvents(batch, { isReplay: true });
          messages += batch.length;
        });
        try {
          await waitForConsumer(stream, subscription, context.req.raw.signal);
        } finally {
          await stop();
          await stream.forget(subscription);
        }
        return { messages };
      },
    }),
  ];
}
