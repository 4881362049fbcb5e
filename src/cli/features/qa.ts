import { z } from "zod";
import { repeat } from "../../platform/background.ts";
import { HOUR, MINUTE } from "../../platform/clock.ts";
import { id } from "../../platform/fields.ts";
import { forgetOldIdempotencyKeys } from "../../platform/http/idempotency.ts";
import { API, route } from "../../platform/http/route.ts";
import { waitForConsumer } from "../../platform/stream/catch-up.ts";
import { questionRoutes } from "../../qa/routes/questions.ts";
import { handleVotes, RECOUNTING } from "../../qa/vote-consumer.ts";
import type { Services } from "../services.ts";
import type { Feature } from "./feature.ts";

export function qaFeature({ qa, guards, stream, catchUps, relayOutbox, db, log }: Services): Feature {
  // First, because a recount announces the questions that other features' consumers must then catch up with.
  catchUps.unshift(async () => {
    await waitForConsumer(stream, RECOUNTING, AbortSignal.timeout(2 * MINUTE));
    await relayOutbox();
  });
  return {
    routes: [
      ...questionRoutes(qa, guards),
      route({
        method: "GET",
        path: `${API}/me`,
        summary: "The calling person",
        guard: guards.person,
        returns: z.object({ id, name: z.string(), reputation: z.number() }),
        async handle({ caller: { org, viewer } }) {
          const { id, name } = viewer.person;
          return { id, name, reputation: await qa.reputationOf(org, id) };
        },
      }),
    ],
    startWorkers: async () => [
      await stream.consume(RECOUNTING, (batch) => handleVotes(qa, batch)),
      repeat({ name: "Forgetting idempotency keys", pauseMs: HOUR, log }, () => forgetOldIdempotencyKeys(db)),
    ],
  };
}
