import { cp, mkdir, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { Validator } from "@seriousme/openapi-schema-validator";
import { execa } from "execa";
import { createClient, fullSync, orThrow } from "foyer/client";
import { beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { describeWithoutStores } from "../../src/cli/api-document.ts";
import { ADMITTED } from "../support/callers.ts";
import { useFoyer } from "../support/foyer.ts";
import { page, range, user } from "../support/records.ts";

const foyer = useFoyer();

describe("the OpenAPI document", () => {
  let document: Awaited<ReturnType<typeof describeWithoutStores>>;
  beforeAll(async () => {
    document = await (await fetch(`${foyer.url}/openapi.json`)).json();
  });
  const apiRoutes = () =>
    foyer.routes.filter(({ path, method }) => path.startsWith("/api/") && method !== "OPTIONS");
  const operationOf = ({ method, path }) =>
    document.paths[path.replace(/:(\w+)/g, "{$1}")][method.toLowerCase()];
  const namesIn = (place: string, route) =>
    (operationOf(route).parameters ?? []).flatMap((parameter) =>
      parameter.in === place ? parameter.name : [],
    );

  test("is valid, and is the one that the client's types are made from", async () => {
    expect(await new Validator().validate(structuredClone(document))).toEqual({ valid: true });
    expect(await describeWithoutStores()).toEqual(document);
    // The validator does not look inside schemas. Each stands alone, so none may point at definitions of its own.
    expect(JSON.stringify(document)).not.toContain("$defs");
  });

  test("gives every call its own id, a tag and its path parameters", () => {
    expect(new Set(apiRoutes().map((route) => operationOf(route).operationId)).size).toBe(apiRoutes().length);
    for (const route of apiRoutes()) {
      expect(document.tags).toContainEqual({ name: operationOf(route).tags[0] });
      expect(namesIn("path", route).sort(), route.path).toEqual(
        (route.path.match(/(?<=:)\w+/g) ?? []).sort(),
      );
    }
  });

  test("offers Foyer-User exactly where a person may call", () => {
    for (const route of apiRoutes()) {
      const admitted = ADMITTED[route.audience];
      const isForPeople = admitted !== "all" && admitted.includes("admin");
      expect(namesIn("header", route).includes("Foyer-User"), route.path).toBe(isForPeople);
    }
  });

  test("describes Idempotency-Key and CSV", () => {
    expect(namesIn("header", { method: "POST", path: "/api/v1/pages/:id/comments" })).toContain(
      "Idempotency-Key",
    );
    const { responses } = operationOf({ method: "GET", path: "/api/v1/admin/audit/export" });
    expect(responses[200].content).toHaveProperty(["text/csv"]);
  });
});

const OPENING = `import { createClient, fullSync, orThrow } from "foyer/client";
const foyer = createClient({ url: "URL", key: "KEY", user: "zoë" });`;

const RIGHT = `${OPENING}
const page = { title: "T", url: "/t", space: "open", author: "author", topics: ["a"] as string[] };
await fullSync(createClient({ url: "URL/", key: "KEY" }), () => [{ kind: "page", id: "a/b?", ...page }], { kinds: ["page"] });
const { items } = await orThrow(foyer.GET("/home", { params: { query: { limit: 5 } } }));
const voteDown = () => foyer.POST("/answers/{id}/vote", { params: { path: { id: "a" } }, body: { dir: -1 } });
const ids: string[] = items.map(({ id }) => id);
await orThrow(foyer.PUT("/pages/{id}/hide", { params: { path: { id: "a/b?" } } }));
const { error } = await foyer.POST("/pages/{id}/view", { params: { path: { id: "none" } } });
console.log(JSON.stringify([ids, (await foyer.GET("/home")).data?.items, error?.detail]));`;

const WRONG = [
  `foyer.GET("/hom");`,
  `foyer.DELETE("/home");`,
  `foyer.GET("/home", { params: { query: { limit: "five" } } });`,
  `foyer.PUT("/pages/{id}/hide");`,
  `foyer.POST("/tokens", { body: { scope: "embed" } });`,
  `foyer.POST("/answers/{id}/vote", { params: { path: { id: "a" } }, body: { dir: 2 } });`,
  `(await orThrow(foyer.GET("/home"))).items[0]?.headline;`,
  `(await foyer.GET("/me")).data.id;`,
  `fullSync(foyer, () => [{ kind: "space", id: "s", name: "S", grants: [{ subject: "everyone", role: "owner" }] }]);`,
  `fullSync(foyer, () => [{ kind: "group", id: "g", name: "G" }]);`,
];

/** A project that holds the files that `npm pack` would publish, and only the dependency that the client needs. */
async function projectWithPackage() {
  const folder = await mkdtemp(join(tmpdir(), "foyer-client-"));
  onTestFinished(() => rm(folder, { recursive: true }));
  const { stdout } = await execa`npm pack --dry-run --json --ignore-scripts --offline`;
  const [{ files }] = Object.values(JSON.parse(stdout));
  await mkdir(join(folder, "node_modules"));
  await Promise.all(files.map(({ path }) => cp(path, join(folder, "node_modules/foyer", path))));
  await symlink(resolve("node_modules/openapi-fetch"), join(folder, "node_modules/openapi-fetch"));
  return folder;
}

describe("the client", () => {
  test("as packed, refuses to compile each wrong call and makes the right ones", async () => {
    const org = await foyer.organisation(user("zoë"));
    const folder = await projectWithPackage();
    await writeFile(
      join(folder, "right.mts"),
      RIGHT.replaceAll("URL", foyer.url).replaceAll("KEY", org.apiKey),
    );
    await writeFile(join(folder, "wrong.mts"), [OPENING, ...WRONG].join("\n"));
    const inProject = execa({ cwd: folder, reject: false });
    const tsc = resolve("node_modules/.bin/tsc");
    const { stdout } = await inProject`${tsc} --strict --module nodenext --pretty false right.mts wrong.mts`;
    expect([...new Set(stdout.match(/^\S+?\(\d+/gm))], stdout).toEqual(
      WRONG.map((_, index) => `wrong.mts(${index + 3}`),
    );

    const ran = await inProject({ all: true })`${process.execPath} right.mjs`;
    expect(ran.all).toBe('[["a/b?"],[],"No such page."]');
  });

  test("is used rightly by the examples", async () => {
    expect(await execa({ preferLocal: true, reject: false })`tsc -p examples`).toMatchObject({
      stdout: "",
      exitCode: 0,
    });
  });

  test("never falls back to the key's own rights for an empty person", async () => {
    const org = await foyer.organisation();
    const { response } = await createClient({ url: foyer.url, key: org.apiKey, user: "" }).GET(
      "/admin/settings",
    );
    expect(response.status).toBe(400);
  });

  test("syncs in batches, and removes nothing after a failure or without confirmation", async () => {
    const org = await foyer.organisation(page("old"));
    const client = createClient({ url: foyer.url, key: org.apiKey });
    const options = { kinds: ["page"], confirm: 1 };
    async function* failing() {
      yield page("new");
      throw new Error("The wiki is down");
    }
    await expect(fullSync(client, failing, options)).rejects.toThrow("The wiki is down");
    await expect(fullSync(client, () => [], { kinds: ["page"] })).rejects.toMatchObject({
      name: "FoyerError",
      status: 409,
    });
    expect(await org.as("ann").home()).toEqual(["old"]);

    const many = () => range(5001, "").map(() => page("new"));
    expect(await fullSync(client, many, options)).toEqual({ changed: 1, skipped: [], removed: { page: 1 } });
    const csv = await orThrow(client.GET("/admin/audit/export", { parseAs: "text" }));
    expect(csv).toContain("sync.finished");
  });
});
