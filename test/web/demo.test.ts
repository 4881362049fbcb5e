import { once } from "node:events";
import { cp, mkdtemp, readdir, rm } from "node:fs/promises";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { backEnd } from "../support/client.ts";
import { ON_SERVERS } from "../support/environment.ts";
import { pageClient } from "../support/pages.ts";
import { startFoyer } from "../support/program.ts";

const ORG = "wrenfield";

async function become(url: string, person: string) {
  const { headers } = await pageClient(url, ORG).post("/sign-in", { person });
  return pageClient(url, ORG, headers.get("set-cookie").split(";")[0]);
}

// The demo is always embedded, so one run of the suite is enough.
test.skipIf(ON_SERVERS)(
  "the demo shows a living company, keeps to loopback and its own folder, and restarts",
  async () => {
    let connections = 0;
    const server = createServer((socket) => socket.destroy(void connections++)).listen(0, "127.0.0.1");
    await once(server, "listening");
    const address = `127.0.0.1:${server.address().port}`;
    const folder = await mkdtemp(join(tmpdir(), "foyer-demo-"));
    await cp(process.env.FOYER_TEST_EMPTY_DATABASE, join(folder, "demo/database"), { recursive: true });
    const env = {
      PORT: "0",
      HOST: "localhost",
      FOYER_DATA_DIR: folder,
      DATABASE_URL: `postgres://${address}/real`,
      REDIS_URL: `redis://${address}`,
      CLICKHOUSE_URL: `http://${address}`,
      KAFKA_BROKERS: address,
    };
    let demo = await startFoyer(["demo"], env);
    onTestFinished(async () => {
      await demo.stop();
      server.close();
      await rm(folder, { recursive: true });
    });

    expect(demo.url).toMatch(/^http:\/\/127\.0\.0\.1:/);
    expect(await (await fetch(demo.url)).text()).toContain("Maya Okafor");
    const api = backEnd(demo.url, ORG, /foyer_key_\S+/.exec(demo.output)[0]);
    const pagesOf = async (person: string) => (await api.as(person).all("/home")).map(({ id }) => id).join();
    expect((await api.get("/admin/trending")).items.length).toBeGreaterThan(40);
    expect(await pagesOf("ruth.adler")).toContain("leadership-");
    expect(await pagesOf("sam.whitlock")).not.toMatch(/leadership-|people-|engineering-17/);
    expect(await pagesOf("noor.haddad")).toMatch(/^(workshop-\d+,?)+$/);

    const sam = await become(demo.url, "sam.whitlock");
    const [, link, title] = /href="([^"]*\/open\?[^"]*)">([^<]*)/.exec((await sam.get("/")).text);
    const { location } = await sam.get(link);
    expect((await sam.get(location.slice(demo.url.length))).text).toContain(`<h1>${title}</h1>`);

    expect((await demo.stop()).exitCode).toBe(0);
    demo = await startFoyer(["demo"], env);
    const again = await become(demo.url, "sam.whitlock");
    const { text } = await again.get("/");
    expect(text).toContain("/open?");
    expect(text).not.toContain(`${link}"`);
    expect((await again.get(link)).location).toContain(demo.url);
    expect(connections).toBe(0);
    expect(await readdir(folder)).toEqual(["demo"]);
  },
  120_000,
);
