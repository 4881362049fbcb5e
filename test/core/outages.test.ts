import { beforeAll, describe, expect, test, vi } from "vitest";
import { type RunningService, startService } from "../../src/cli/service.ts";
import { readConfig } from "../../src/platform/config.ts";
import { idsOf, newOrganisation, type Org } from "../support/client.ts";
import { freshEnvironment, ON_SERVERS } from "../support/environment.ts";
import { NOW } from "../support/foyer.ts";
import { pagesAs } from "../support/pages.ts";
import { CAST, page, views } from "../support/records.ts";
import { relayTo } from "../support/relay.ts";

const RELAYED = ["DATABASE_URL", "CLICKHOUSE_URL", "REDIS_URL"] as const;

describe.runIf(ON_SERVERS)("while a server is out of reach", () => {
  const relays = {} as Record<(typeof RELAYED)[number], Awaited<ReturnType<typeof relayTo>>>;
  let url: string;
  let service: RunningService;

  beforeAll(async () => {
    const { variables, remove } = await freshEnvironment({ FOYER_LOG_LEVEL: "silent" });
    for (const name of RELAYED) {
      relays[name] = await relayTo(variables[name] as string);
      variables[name] = relays[name].url;
    }
    service = await startService({ config: readConfig(variables), clock: () => NOW });
    url = service.url;
    return async () => {
      await service.stop();
      for (const relay of Object.values(relays)) relay.close();
      await remove();
    };
  });

  const homeOf = async (org: Org, person: string) => {
    const home = await org.as(person).get("/home");
    return { ids: idsOf(home).sort(), isDegraded: home.degraded.length > 0 };
  };
  const recovered = (org: Org, person: string) =>
    vi.waitFor(async () => {
      const { ids, isDegraded } = await homeOf(org, person);
      expect(isDegraded).toBe(false);
      return ids;
    }, 40_000);

  async function organisation() {
    const org = await newOrganisation(url);
    await org.sync(CAST, page("a"), page("b"), page("c"));
    await org.report(views("a", 3, NOW), views("b", 2, NOW));
    await org.refresh();
    expect(await recovered(org, "ann")).toEqual(["a", "b", "c"]);
    return org;
  }

  test("without Redis the home page is degraded but safe, and a view made then is honoured afterwards", async () => {
    const org = await organisation();
    await relays.REDIS_URL.whileCut(async () => {
      await org.sync(page("a", { restrictedTo: [] }));
      expect(await homeOf(org, "ann")).toEqual({ ids: ["b", "c"], isDegraded: true });
      const { text } = await (await pagesAs(service, org, "ann")).get("/");
      expect(text).toMatch(/may be out of date.*Title of b/);
      await org.as("ann").post("/pages/b/view");
    });
    expect(await recovered(org, "ann")).toEqual(["c"]);
  });

  test("without ClickHouse the last ranking is served, and events are counted afterwards", async () => {
    const org = await organisation();
    await relays.CLICKHOUSE_URL.whileCut(async () => {
      await org.report(views("c", 5, NOW));
      await org.as("ann").post("/pages/a/view");
      expect(await homeOf(org, "ann")).toEqual({ ids: ["b", "c"], isDegraded: false });
      expect(await homeOf(org, "bob")).toEqual({ ids: ["a", "b", "c"], isDegraded: true });
    });
    expect((await org.trending()).map(({ score }) => score)).toEqual([5, 4, 2]);
  });

  test("without PostgreSQL permissions cannot be checked, so the answer is 503", async () => {
    const org = await organisation();
    await relays.DATABASE_URL.whileCut(async () => {
      expect((await org.as("ann").send("GET", "/home")).status).toBe(503);
      expect((await org.send("DELETE", "/pages/a")).status).toBe(503);
    });
    expect(await recovered(org, "ann")).toEqual(["a", "b", "c"]);
  });
});
