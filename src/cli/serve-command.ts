import { setFlagsFromString } from "node:v8";
import { Command, Option } from "commander";
import { readConfig } from "../platform/config.ts";
import { VERSION } from "../platform/version.ts";

export const showRootKey = (key: string) =>
  console.log(`Root key (shown only this once; keep it safe): ${key}`);

export function serveCommand(): Command {
  return new Command("serve")
    .description("migrate and run the service")
    .addOption(
      new Option("--role <role>", "run one role only; needs all four servers").choices(["web", "worker"]),
    )
    .action(async ({ role }: { role?: "web" | "worker" }) => {
      const config = readConfig(process.env);
      // Requests wait for the stores in batches, so V8 takes their objects for long-lived ones and fills the old heap with them.
      setFlagsFromString("--no-allocation-site-pretenuring");
      // Loaded here, so that the other commands start quickly.
      const { startService } = await import("./service.ts");
      const { ownProcess } = await import("../operations/shutdown.ts");
      const { url, services, stop } = await startService({ config, role, showRootKey });
      ownProcess(stop, services);
      services.log.info({ version: VERSION, role, url }, "started");
      const isEmpty = !(await services.db
        .selectFrom("organisations")
        .select("id")
        .limit(1)
        .executeTakeFirst());
      if (isEmpty) console.log("There is no organisation yet. To create one, see: foyer setup --help");
      console.log(`Foyer is listening on ${url}`);
    });
}
