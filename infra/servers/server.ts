import { type SpawnOptions, spawn } from "node:child_process";
import { open, readFile } from "node:fs/promises";
import { join } from "node:path";
import pWaitFor from "p-wait-for";

export const HOST = "127.0.0.1";

const START_TIMEOUT_MS = 120_000;
const STOP_TIMEOUT_MS = 30_000;
const LOG_TAIL_LINES = 20;

/** Where a server lives. Starting it again in the same place restarts it, with its data and address. */
export interface Place {
  folder: string;
  port: number;
  /** Gives up a start that is still under way. */
  signal?: AbortSignal;
}

export interface Server {
  url: string;
  pid: number;
  /** Resolves, with the server's name and the end of its log, only if it ends without `stop`. */
  died: Promise<Error>;
  /** Resolves once the process is gone. Pass SIGKILL to imitate a crash. */
  stop(signal?: NodeJS.Signals): Promise<void>;
}

interface Launch {
  name: string;
  url: string;
  program: string;
  args: string[];
  options?: Pick<SpawnOptions, "uid" | "gid" | "cwd" | "env">;
  stopSignal?: NodeJS.Signals;
  /** Makes a real request, and rejects until the server answers it. */
  probe(): Promise<unknown>;
}

/** Starts a server's process, logging to `server.log` in its folder, and waits until it answers. */
export async function launch(place: Place, spec: Launch): Promise<Server> {
  const logPath = join(place.folder, "server.log");
  const log = await open(logPath, "w");
  const child = spawn(spec.program, spec.args, {
    cwd: place.folder,
    ...spec.options,
    stdio: ["ignore", log.fd, log.fd],
  });
  const ended = new Promise<string>((resolve) => {
    child.once("error", (error) => resolve(error.message));
    child.once("exit", (code, signal) => resolve(signal ?? `exit code ${code}`));
  });
  // Covers an uncaught error in this process, which would otherwise leave the server behind.
  const askToStop = () => child.kill(spec.stopSignal);
  process.once("exit", askToStop);
  void ended.then(() => process.off("exit", askToStop));
  await log.close();

  const failure = async (what: string) => new Error(`${spec.name} ${what}.\n${await logTail(logPath)}`);
  let stopping = false;
  const died = new Promise<Error>((resolve) => {
    void ended.then((how) => stopping || resolve(failure(`stopped unexpectedly (${how})`)));
  });

  async function stop(signal = spec.stopSignal): Promise<void> {
    stopping = true;
    child.kill(signal);
    const impatience = setTimeout(() => child.kill("SIGKILL"), STOP_TIMEOUT_MS);
    await ended;
    clearTimeout(impatience);
  }

  let lastRefusal: unknown = "no reply";
  async function answers(): Promise<boolean> {
    if (stopping || place.signal?.aborted) return true;
    try {
      await spec.probe();
      return true;
    } catch (error) {
      lastRefusal = error;
      return false;
    }
  }

  const ready = pWaitFor(answers, { interval: 100, timeout: START_TIMEOUT_MS }).catch(() =>
    failure(`did not answer in ${START_TIMEOUT_MS / 1000} s (${lastRefusal})`),
  );
  const problem: unknown = (await Promise.race([ready, died])) ?? place.signal?.reason;
  if (problem) {
    await stop();
    throw problem;
  }
  return { url: spec.url, pid: child.pid as number, died, stop };
}

async function logTail(path: string): Promise<string> {
  const log = await readFile(path, "utf8").catch(() => "");
  return [`The end of ${path}:`, ...log.trimEnd().split("\n").slice(-LOG_TAIL_LINES)].join("\n  ");
}
