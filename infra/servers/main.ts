import { once } from "node:events";
import { chmod, mkdir, mkdtemp, rm } from "node:fs/promises";
import { constants, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import lockfile from "proper-lockfile";
import { startAll } from "./all.ts";
import { removeLinkedCluster } from "./postgres-folder.ts";

const USAGE = `Usage:
  tsx infra/servers/main.ts                     run the servers until Ctrl-C, with data in .servers/
  tsx infra/servers/main.ts -- command args...  run a command against throwaway servers`;

const KEPT_DATA = fileURLToPath(new URL("../../.servers", import.meta.url));

const interruption = new AbortController();
const interrupted = once(interruption.signal, "abort").then(() => undefined);
for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) {
  process.on(signal, () => interruption.abort(signal));
}

function exitCodeFor(signal: NodeJS.Signals): number {
  return 128 + constants.signals[signal];
}

async function serveUntilInterrupted(folder: string): Promise<number> {
  const servers = await startAll(folder, "usual", interruption.signal);
  try {
    for (const [name, value] of Object.entries(servers.env)) console.log(`export ${name}=${value}`);
    console.error("The servers are ready. Ctrl-C stops them.");
    const death = await Promise.race([interrupted, servers.died]);
    if (death) throw death;
    return 0;
  } finally {
    await servers.stop();
  }
}

async function runAgainstServers(folder: string, command: string, args: string[]): Promise<number> {
  const servers = await startAll(folder, "free", interruption.signal);
  try {
    const run = execa(command, args, {
      env: { ...servers.env, FOYER_TEST_SERVERS: "1" },
      stdio: "inherit",
      preferLocal: true,
      reject: false,
    });
    const death = await Promise.race([run.then(() => undefined), interrupted, servers.died]);
    run.kill();
    const { exitCode, signal, shortMessage } = await run;
    interruption.signal.throwIfAborted();
    if (death) throw death;
    if (signal) return exitCodeFor(signal);
    if (exitCode === undefined) throw new Error(shortMessage);
    return exitCode;
  } finally {
    await servers.stop();
  }
}

async function withKeptFolder(use: (folder: string) => Promise<number>): Promise<number> {
  await mkdir(KEPT_DATA, { recursive: true });
  const release = await lockfile.lock(KEPT_DATA, { lockfilePath: join(KEPT_DATA, "lock") }).catch((error) => {
    throw error.code === "ELOCKED" ? new Error(`The servers are already running on ${KEPT_DATA}.`) : error;
  });
  try {
    return await use(KEPT_DATA);
  } finally {
    await release();
  }
}

async function withThrowawayFolder(use: (folder: string) => Promise<number>): Promise<number> {
  const folder = await mkdtemp(join(tmpdir(), "foyer-servers-"));
  try {
    // PostgreSQL may run under another account, which has to pass through.
    await chmod(folder, 0o711);
    return await use(folder);
  } finally {
    await removeLinkedCluster(join(folder, "postgres"));
    await rm(folder, { recursive: true, force: true });
  }
}

async function main([separator, command, ...args]: string[]): Promise<number> {
  if (separator === undefined) return withKeptFolder(serveUntilInterrupted);
  if (separator !== "--" || command === undefined) throw new Error(USAGE);
  return withThrowawayFolder((folder) => runAgainstServers(folder, command, args));
}

try {
  process.exit(await main(process.argv.slice(2)));
} catch (error) {
  if (interruption.signal.aborted) process.exit(exitCodeFor(interruption.signal.reason));
  console.error(error instanceof Error ? error.message : error);
  process.exit(1);
}
