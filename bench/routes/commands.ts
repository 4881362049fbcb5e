import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { freshEnvironment } from "../../test/support/environment.ts";
import { runFoyer, startFoyer } from "../../test/support/program.ts";
import { range } from "../../test/support/records.ts";
import { questionOf } from "../search-corpus.ts";
import { secondsFor } from "../support/report.ts";
import type { Installation } from "./installation.ts";
import { REGULAR, SIZES } from "./seed.ts";

const ROWS = 2000;

/** By kind of import, the header and a row for each new id. */
const FILES: Record<string, [string, (id: string, index: number) => string]> = {
  people: ["id,name", (id) => `${id},Imported`],
  groups: ["group,members", (id, index) => `${id.slice(0, -1)},user:person-${index}`],
  grants: ["space,subject,role", (id, index) => `${id.slice(0, -1)},user:person-${index},reader`],
  pages: [
    "id,title,space,author,url,created_at",
    (id, index) =>
      `${id},Imported,space-${index % 200},person-${index},https://wiki.example.com/${id},2020-01-31`,
  ],
  events: ["at,type,page,user", (id, index) => `${new Date().toISOString()},view,${id},person-${index}`],
};

/** A dump of questions with one answer each. */
async function writeDump(folder: string): Promise<void> {
  const rows = Array.from({ length: ROWS / 2 }, (_, number) => {
    const { title, body } = questionOf(number);
    const post = `Score="1" Body="&lt;p&gt;${body}&lt;/p&gt;" CreationDate="2020-01-31T09:00:00" OwnerUserId="${number % 100}"`;
    return `<row Id="${2 * number}" PostTypeId="1" Title="${title}" Tags="|imported|" ${post} />
      <row Id="${2 * number + 1}" PostTypeId="2" ParentId="${2 * number}" ${post} />`;
  });
  await writeFile(join(folder, "Posts.xml"), `<posts>${rows.join("\n")}</posts>`);
}

async function secondsToStart(args: string[], env: Record<string, string>): Promise<number> {
  const starting = startFoyer(args, env);
  const seconds = await secondsFor(() => starting);
  await (await starting).stop();
  return seconds;
}

async function secondsToRun(args: string[], env: Record<string, string>): Promise<number> {
  const { failed, stderr, durationMs } = await runFoyer(args, env);
  if (failed) throw new Error(`foyer ${args.join(" ")}: ${stderr}`);
  return durationMs / 1000;
}

/** From the start of the program to its end, beside a service that holds both organisations. */
export async function timeCommands({ variables, keys }: Installation): Promise<void> {
  const print = (name: string, ...seconds: number[]) =>
    console.log(
      `${seconds
        .map((figure) => figure.toFixed(2).padStart(8))
        .join("")
        .padStart(16)}  ${name}`,
    );
  console.log("\ncommands, in s\n   small   large");
  print("serve, until it listens", await secondsToStart(["serve"], variables));
  const foyer = await startFoyer(["serve"], variables);
  const folder = await mkdtemp(join(tmpdir(), "foyer-bench-"));
  const env = { ...variables, FOYER_URL: foyer.url };

  async function onEach(name: string, argsFor: (organisation: string) => string[]): Promise<void> {
    const seconds: number[] = [];
    for (const id of Object.keys(SIZES))
      seconds.push(await secondsToRun(argsFor(id), { ...env, FOYER_API_KEY: keys[id] as string }));
    print(name, ...seconds);
  }

  try {
    const fresh = `new-${Date.now()}`;
    print("--version", await secondsToRun(["--version"], env));
    print("doctor", await secondsToRun(["doctor"], variables));
    print("replicated-schema", await secondsToRun(["replicated-schema"], env));
    for (const start of ["first", "second"])
      print(`demo, ${start} start`, await secondsToStart(["demo"], { PORT: "0", FOYER_DATA_DIR: folder }));
    const backup = join(folder, "backup.tar.gz");
    print("backup of both", await secondsToRun(["backup", backup], variables));
    const target = await freshEnvironment();
    print(
      "restore of both",
      await secondsToRun(["restore", backup], target.variables).finally(target.remove),
    );
    print("setup", await secondsToRun(["setup", fresh, "--admin", "ann"], env));
    await onEach("sign-in-link", (id) => ["sign-in-link", id, REGULAR]);
    await onEach("analyst", (id) => ["analyst", id, "ann"]);
    const sql = ["sql", "select count() from events"];
    print("sql, through the service", await secondsToRun(sql, env));
    print("sql, on the servers", await secondsToRun(sql, variables));
    for (const [kind, [header, rowOf]] of Object.entries(FILES)) {
      const file = join(folder, `${kind}.csv`);
      await writeFile(file, [header, ...range(ROWS, `${fresh}-`).map(rowOf)].join("\n"));
      await onEach(`import ${kind}, ${ROWS} rows`, () => ["import", kind, file]);
    }
    await writeDump(folder);
    await onEach(`import stackexchange, ${ROWS} posts`, () => [
      "import",
      "stackexchange",
      folder,
      "--space",
      fresh,
      "--prefix",
      fresh,
    ]);
  } finally {
    await Promise.all([foyer.stop(), rm(folder, { recursive: true })]);
  }
}
