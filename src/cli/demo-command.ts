import { join } from "node:path";
import { Command } from "commander";
import { readConfig } from "../platform/config.ts";
import { showRootKey } from "./serve-command.ts";

export function demoCommand(): Command {
  return new Command("demo").description("run a made-up company, on loopback only").action(async () => {
    // Anyone can be anyone here, so the host and the servers that the environment may name are never used.
    const { PORT, FOYER_DATA_DIR, FOYER_ROOT_KEY, FOYER_LOG_LEVEL } = process.env;
    const config = readConfig({
      PORT,
      FOYER_ROOT_KEY,
      FOYER_LOG_LEVEL: FOYER_LOG_LEVEL || "warn",
      FOYER_DATA_DIR: FOYER_DATA_DIR ? join(FOYER_DATA_DIR, "demo") : ".foyer-demo",
    });
    console.log(`Preparing the demo in ${config.FOYER_DATA_DIR} (delete that folder to start afresh)`);
    const [{ startService }, { ownProcess }, { startDemo }, { demoRoutes }] = await Promise.all([
      import("./service.ts"),
      import("../operations/shutdown.ts"),
      import("../demo/demo.ts"),
      import("../demo/pages.tsx"),
    ]);

    const { url, services, stop } = await startService({ config, showRootKey, extraRoutes: demoRoutes });
    const starting = startDemo(services, url);
    async function stopAll(): Promise<boolean> {
      await (await starting.catch(() => undefined))?.stop();
      return stop();
    }
    ownProcess(stopAll, services);
    const { apiKey } = await starting.catch(async (error) => {
      await stopAll();
      throw error;
    });
    console.log(`API key for this run: ${apiKey}`);
    console.log(`The demo is ready on ${url}`);
  });
}
