import { describe, type TestContext, test } from "vitest";
import { backEnd, client, idsOf, newOrganisation } from "../support/client.ts";
import { freshEnvironment, ON_SERVERS } from "../support/environment.ts";
import { runFoyer, startFoyer } from "../support/program.ts";
import { CAST, group, page, range, space, user, views } from "../support/records.ts";

/** An empty installation, whose processes end with the test. */
async function installation({ onTestFinished }: TestContext) {
  const { variables, remove } = await freshEnvironment();
  onTestFinished(remove);
  async function serve(...args: string[]) {
    const service = await startFoyer(["serve", ...args], variables);
    onTestFinished(async () => void (await service.stop("SIGKILL")));
    return service;
  }
  return { variables, serve };
}

describe.skipIf(ON_SERVERS)("an embedded service", () => {
  test("that is killed in the middle of writes loses none that it acknowledged", async (context) => {
    const { expect } = context;
    const { serve } = await installation(context);
    const first = await serve();
    const before = await newOrganisation(first.url);
    const ids = range(60, "p");
    await before.sync(
      CAST,
      ids.map((id) => page(id)),
    );
    const { token } = await before.post("/tokens", { user: "ann" });

    const writes = {
      events: (id: string) => before.report(views(id, 2)),
      view: (id: string) => before.as("ann").post(`/pages/${id}/view`),
      hide: (id: string) => before.as("bob").put(`/pages/${id}/hide`),
      comment: (id: string) => before.as("cy").post("/pages/p0/comments", { body: id }),
      rename: (id: string) => before.sync(page(id, { title: "Renamed" })),
    };
    const done = { events: [], view: [], hide: [], comment: [], rename: [] } as Record<string, string[]>;
    const writers = Object.entries(writes).map(async ([kind, write]) => {
      for (const id of ids) {
        await write(id);
        done[kind]?.push(id);
        if (Object.values(done).every(({ length }) => length >= 10)) first.stop("SIGKILL");
      }
    });
    expect(await Promise.allSettled(writers)).toContainEqual(expect.objectContaining({ status: "rejected" }));
    expect((await first.stop("SIGKILL")).signal).toBe("SIGKILL");

    const { url } = await serve();
    const after = backEnd(url, before.id, before.apiKey);
    const missingFrom = (items: { id: string }[]) => ids.filter((id) => !idsOf({ items }).includes(id));
    const kept: Record<string, string[]> = {
      events: idsOf({ items: await after.trending() }),
      view: missingFrom(await client(url, token).all("/home")),
      hide: missingFrom(await after.as("bob").all("/home")),
      comment: (await after.as("cy").all("/pages/p0/comments")).map(({ body }) => body),
      rename: idsOf({
        items: (await after.as("cy").all("/home")).filter(({ title }) => title === "Renamed"),
      }),
    };
    for (const [kind, acknowledged] of Object.entries(done)) {
      expect(kept[kind], kind).toEqual(expect.arrayContaining(acknowledged));
      // Only the write that was in flight may be there as well.
      expect(kept[kind]?.length, kind).toBeLessThanOrEqual(acknowledged.length + 1);
    }
  });

  test("refuses a second process on its folder, and goes on", async (context) => {
    const { variables, serve } = await installation(context);
    const first = await serve();
    context.expect(await runFoyer(["serve"], variables)).toMatchObject({
      exitCode: 1,
      stderr: `Another Foyer process is using ${variables.FOYER_DATA_DIR}.`,
    });
    await newOrganisation(first.url);
    context.expect((await first.stop()).exitCode).toBe(0);
  });
});

test("--role is refused without all four servers, naming those that are missing", async (context) => {
  const { variables } = await installation(context);
  const outcome = await runFoyer(["serve", "--role", "web"], { ...variables, REDIS_URL: "" });
  context.expect(outcome.exitCode).toBe(1);
  context.expect(outcome.stderr).toMatch(ON_SERVERS ? "Set REDIS_URL." : /DATABASE_URL.*REDIS_URL/);
});

test.runIf(ON_SERVERS)(
  "a revoke on one web process holds on the other's next request, 1,000 times out of 1,000",
  { timeout: 300_000 },
  async (context) => {
    const { serve } = await installation(context);
    const processes = await Promise.all([serve("--role", "web"), serve("--role", "web")]);
    const ways = [
      [space("team", ["group:team"]), space("team", [])],
      [group("team", ["user:ann"]), group("team", [])],
      [
        page("parent", { space: "team", restrictedTo: null }),
        page("parent", { space: "team", restrictedTo: [] }),
      ],
      [user("ann", { active: true }), user("ann", { active: false })],
    ] as const;

    // Each way has its own organisation, and they run at once, so that requests share reads of the versions.
    const outcomes = ways.map(async ([grant, revoke]) => {
      const org = await newOrganisation(processes[0].url);
      await org.sync(
        ways.map(([allowing]) => allowing),
        page("p", { space: "team", parent: "parent" }),
      );
      let { token } = await org.post("/tokens", { user: "ann" });
      const counts = { shownAfterGrant: 0, goneAfterRevoke: 0 };
      for (let round = 0; round < 250; round++) {
        const [writing, reading] = round % 2 ? processes : [processes[1], processes[0]];
        const isShownAfter = async (record: object) => {
          await backEnd(writing.url, org.id, org.apiKey).sync(record);
          // A deactivation ends tokens for good.
          if (record === grant && grant.kind === "user")
            ({ token } = await org.post("/tokens", { user: "ann" }));
          const { status, body } = await client(reading.url, token).send("GET", "/home");
          context.expect([200, 401]).toContain(status);
          return status === 200 && idsOf(body).includes("p");
        };
        if (await isShownAfter(grant)) counts.shownAfterGrant++;
        if (!(await isShownAfter(revoke))) counts.goneAfterRevoke++;
      }
      return counts;
    });
    context
      .expect(await Promise.all(outcomes))
      .toEqual(ways.map(() => ({ shownAfterGrant: 250, goneAfterRevoke: 250 })));
  },
);
