import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";

export interface LoadRequest {
  method?: string;
  path: string;
  secret?: string;
  cookie?: string;
  /** The value of Accept-Encoding. */
  encoding?: string;
  body?: unknown;
}

export interface Load {
  perSecond: number;
  p99Ms: number;
  bytesEach: number;
}

const SCRIPT = fileURLToPath(new URL("requests.lua", import.meta.url));
const CONNECTIONS = 64;
const ROUNDS = Number(process.env.BENCH_ROUNDS ?? 5);
const SECONDS = 4;

/** Sends the requests in turn over 64 connections. Any failed request fails the run. */
export async function runWrk(url: string, requests: LoadRequest[], seconds = SECONDS): Promise<Load> {
  const folder = await mkdtemp(join(tmpdir(), "foyer-wrk-"));
  try {
    const lines = requests.map(({ method = "GET", path, secret = "", cookie = "", encoding = "", body }) =>
      [method, path, secret, cookie, encoding, JSON.stringify(body) ?? ""].join("\t"),
    );
    await writeFile(join(folder, "requests"), lines.join("\n"));
    const flags = ["-t1", `-c${CONNECTIONS}`, `-d${seconds}s`, "--timeout", "10s", "-s", SCRIPT];
    const { stdout } = await execa("wrk", [...flags, url, "--", join(folder, "requests")]);
    const result = JSON.parse(stdout.trim().split("\n").at(-1) as string);
    if (result.failures > 0)
      throw new Error(`${result.failures} of ${result.requests} requests to ${url} failed`);
    return {
      perSecond: result.requests / (result.micros / 1e6),
      p99Ms: result.p99 / 1000,
      bytesEach: result.bytes / result.requests,
    };
  } finally {
    await rm(folder, { recursive: true });
  }
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] as number;
}

/** Warms each contender up, then runs them in turn, round after round, so that a slow spell hits all. Returns medians. */
export async function sideBySide<Name extends string>(
  contenders: Record<Name, () => Promise<Load>>,
): Promise<Record<Name, Load>> {
  const entries = Object.entries(contenders) as [Name, () => Promise<Load>][];
  const loads = new Map(entries.map(([name]) => [name, [] as Load[]]));
  for (let round = 0; round <= ROUNDS; round++) {
    for (const [name, run] of entries) {
      const load = await run();
      if (round > 0) loads.get(name)?.push(load);
    }
  }
  const medians = {} as Record<Name, Load>;
  for (const [name, all] of loads) {
    const of = (field: keyof Load) => median(all.map((load) => load[field]));
    medians[name] = { perSecond: of("perSecond"), p99Ms: of("p99Ms"), bytesEach: of("bytesEach") };
    const rates = all.map(({ perSecond }) => Math.round(perSecond)).join(" ");
    const size = Math.round(of("bytesEach"));
    console.log(
      `  ${name}: ${Math.round(of("perSecond"))}/s (${rates}), p99 ${of("p99Ms").toFixed(1)} ms, ${size} bytes`,
    );
  }
  return medians;
}
