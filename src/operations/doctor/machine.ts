import { once } from "node:events";
import { accessSync, constants, existsSync, readdirSync, statfsSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join, resolve } from "node:path";
import ky from "ky";
import { type Config, urlOf } from "../../platform/config.ts";
import { isFolderInUse } from "../../platform/folder-lock.ts";
import { OLDEST_NODE, VERSION } from "../../platform/version.ts";
import { type Check, fail, ok, warn } from "./findings.ts";

const GB = 2 ** 30;

export async function* checkNode(): Check {
  const { node } = process.versions;
  yield node.localeCompare(OLDEST_NODE, "en", { numeric: true }) < 0
    ? fail(`Node ${node} is too old. Install ${OLDEST_NODE} or later.`)
    : ok(`Foyer ${VERSION} on Node ${node}.`);
}

export async function* checkPort({ HOST, PORT }: Config): Check {
  const url = urlOf(HOST, PORT);
  const server = createServer().listen(PORT, HOST);
  try {
    await once(server, "listening");
    await once(server.close(), "close");
    yield ok(`${url} is free.`);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code !== "EADDRINUSE")
      throw new Error(`Foyer cannot listen on ${url} (${code}). Check HOST and PORT.`);
    const answer = await ky(`${url}/healthz`, { retry: 0, timeout: 5000, redirect: "manual" })
      .text()
      .catch(() => "");
    yield answer === '{"status":"ok"}'
      ? ok(`A running service answers on ${url}.`)
      : fail(`Another program is using port ${PORT}. Stop it, or set PORT.`);
  }
}

function isDenied(path: string): boolean {
  try {
    accessSync(path, constants.R_OK | constants.W_OK);
    return false;
  } catch (error) {
    // A running service deletes files at any time.
    return (error as NodeJS.ErrnoException).code !== "ENOENT";
  }
}

export async function* checkFolder(config: Config): Check {
  const folder = resolve(config.FOYER_DATA_DIR);
  let nearest = folder;
  while (!existsSync(nearest)) nearest = dirname(nearest);
  if (!statSync(nearest).isDirectory())
    throw new Error(`${nearest} is a file. Set FOYER_DATA_DIR to a folder.`);
  const inside =
    nearest === folder && !isDenied(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
  const denied = [nearest, ...inside].find(isDenied);
  if (denied)
    throw new Error(`This user cannot write to ${denied}. Change its owner, or set FOYER_DATA_DIR.`);

  if (nearest !== folder) yield ok(`The first start creates ${folder}.`);
  else {
    yield ok(`${folder} is ${(await isFolderInUse(folder)) ? "in use by a running service" : "writable"}.`);
    if (statSync(folder).mode & 0o077) yield warn(`Other users can look into it. Run: chmod 700 ${folder}`);
  }
  const { bavail, bsize } = statfsSync(nearest);
  const free = (bavail * bsize) / GB;
  if (free < 1)
    yield (free < 0.1 ? fail : warn)(`Only ${Math.round(free * 1024)} MB are free on its disk. Make room.`);
}

const ENGINES = {
  database: { name: "PGlite", setting: "DATABASE_URL", load: () => import("@electric-sql/pglite") },
  warehouse: { name: "chDB", setting: "CLICKHOUSE_URL", load: () => import("chdb") },
};

/** Its files are not opened, because an engine writes to them even then. */
export async function* checkEmbedded(config: Config, store: keyof typeof ENGINES): Check {
  const { name, setting, load } = ENGINES[store];
  await load().catch((cause) => {
    throw new Error(`${name} does not load here. Install Foyer again, or set ${setting}.`, { cause });
  });
  const hasData = existsSync(join(config.FOYER_DATA_DIR, store));
  yield ok(`Embedded ${name}, ${hasData ? "whose files are there but were not opened" : "still empty"}.`);
}
