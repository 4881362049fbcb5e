import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import { freshEnvironment } from "../../test/support/environment.ts";
import { startFoyer } from "../../test/support/program.ts";

export interface Started {
  url: string;
  stop(): Promise<unknown>;
}

const EMBEDDED = { DATABASE_URL: "", KAFKA_BROKERS: "", CLICKHOUSE_URL: "", REDIS_URL: "" };

/** The built `foyer serve` on an empty installation, with default settings. */
export async function startInstallation(mode: "servers" | "embedded") {
  const { variables, remove } = await freshEnvironment({
    FOYER_HOME_DEADLINE_MS: "",
    ...(mode === "embedded" && EMBEDDED),
  });
  const foyer = await startFoyer(["serve"], variables);
  return { ...foyer, variables, stop: () => foyer.stop().then(remove) };
}

/** Runs a file of bench/baselines in a process of its own. */
export async function startBaseline(name: string, env: Record<string, string> = {}): Promise<Started> {
  const file = fileURLToPath(new URL(`../baselines/${name}.ts`, import.meta.url));
  const child = execa(process.execPath, ["--import", "tsx", file], { env, reject: false, stderr: "inherit" });
  const [port] = await once(child.stdout, "data");
  return {
    url: `http://127.0.0.1:${Number(String(port))}`,
    stop() {
      child.kill();
      return child;
    },
  };
}
