import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import getPort from "get-port";
import { expect, onTestFinished, test } from "vitest";
import { startKafka } from "../../infra/servers/kafka.ts";
import { HOST } from "../../infra/servers/server.ts";
import { startService } from "../../src/cli/service.ts";
import { readConfig } from "../../src/platform/config.ts";
import { newOrganisation } from "../support/client.ts";
import { freshEnvironment, ON_SERVERS } from "../support/environment.ts";
import { CAST } from "../support/records.ts";
import { relayTo } from "../support/relay.ts";
import { QA_CAST, withQa } from "./support.ts";

test.runIf(ON_SERVERS)(
  "without Kafka and Redis, answers and votes are accepted, and they are counted once Kafka is back",
  async () => {
    // A broker of its own: it tells clients its address, so a relay could not cut them off.
    const place = {
      folder: await mkdtemp(join(tmpdir(), "foyer-kafka-")),
      port: await getPort({ host: HOST }),
    };
    const kafka = await startKafka(place);
    onTestFinished(() => kafka.kill().then(() => rm(place.folder, { recursive: true })));
    const redis = await relayTo(process.env.REDIS_URL as string);
    onTestFinished(redis.close);
    const { variables, remove } = await freshEnvironment({
      KAFKA_BROKERS: kafka.url,
      REDIS_URL: redis.url,
      FOYER_LOG_LEVEL: "silent",
    });
    const service = await startService({ config: readConfig(variables) });
    onTestFinished(() => service.stop().then(remove));
    const org = withQa(await newOrganisation(service.url));
    await org.sync(CAST, QA_CAST);
    const question = await org.ask();
    await org.refresh();

    await kafka.stop();
    await redis.whileCut(async () => {
      const answer = await org.answer(question);
      await org.crowdVotes(answer, 5);
      await org.as("bob").post(`/questions/${question}/vote`, { dir: 1 });
      expect(await org.read(question)).toMatchObject({ score: 0, answers: [{ id: answer, up: 0 }] });
      expect((await org.read(question, "", "crowd-0")).answers).toMatchObject([{ up: 1, myVote: 1 }]);
    });

    await kafka.restart();
    await expect
      .poll(() => org.read(question), { timeout: 90_000 })
      .toMatchObject({ score: 1, answers: [{ up: 5 }] });
    expect((await org.as("bob").get("/me")).reputation).toBe(50);
  },
);
