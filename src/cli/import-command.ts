import { Command, Option } from "commander";
import type { ImportOptions, Surroundings } from "../import/import-file.ts";
import { progressOn } from "../import/progress.ts";
import type { DumpOptions } from "../import/stackexchange/import-dump.ts";

export function importCommand(): Command {
  const command = new Command("import").description(
    "Load a file into the running service at FOYER_URL, with the key in FOYER_API_KEY",
  );
  withFileOptions(command.command("pages"))
    .description("Import pages (id,title,space,author,url,created_at), creating missing people and spaces")
    .action((file: string, options: ImportOptions) => run("PAGES", file, options));
  withFileOptions(command.command("events"))
    .description("Import events (at,type,page,user), creating missing people")
    .option("--shift-to-now", "move all times by the whole days that bring the last into the past 24 hours")
    .action((file: string, options: ImportOptions) => run("EVENTS", file, options));
  for (const [name, kind, description] of [
    ["people", "PEOPLE", "Import people (id,name,email,admin,guest,bot,active)"],
    ["groups", "GROUPS", "Add members to groups, or remove them (group,name,members,remove)"],
    ["grants", "GRANTS", "Set grants on spaces (space,subject,role); the role none revokes"],
  ] as const) {
    withFileOptions(command.command(name))
      .description(description)
      .action((file: string, options: ImportOptions) => run(kind, file, options));
  }
  command
    .command("stackexchange")
    .description("Import a Stack Exchange dump's questions, answers, comments, votes and people")
    .argument("<dir>", "the folder that holds Posts.xml")
    .requiredOption("--space <id>", "the space to import into; a missing one is created closed")
    .option("--prefix <text>", "what ids start with; a second site's dump needs its own", "se")
    .option("--dry-run", "only check the dump; needs no service")
    .option("--encoding <name>", "for files that are not UTF-8, such as windows-1252")
    .action(async (folder: string, options: DumpOptions) => {
      const { importDump } = await import("../import/stackexchange/import-dump.ts");
      await report((surroundings) => importDump(folder, options, surroundings));
    });
  return command;
}

function withFileOptions(command: Command): Command {
  return withReadingOptions(command)
    .argument("<file>", "a CSV or NDJSON file")
    .option("--dry-run", "only check the file; needs no service");
}

export function withReadingOptions(command: Command): Command {
  const dateOrder = new Option("--date-order <order>", "how to read 03/04/2024 when no other row settles it");
  return command
    .option("--encoding <name>", "for a file that is not UTF-8, such as windows-1252")
    .addOption(dateOrder.choices(["day-first", "month-first"]));
}

type KindName = "PAGES" | "EVENTS" | "PEOPLE" | "GROUPS" | "GRANTS";

async function run(name: KindName, file: string, options: ImportOptions): Promise<void> {
  // Loaded here, so that other commands do not pay for the parsers.
  const [{ importFile }, kinds, accessKinds] = await Promise.all([
    import("../import/import-file.ts"),
    import("../import/kinds.ts"),
    import("../import/access/kinds.ts"),
  ]);
  const kind = { ...kinds, ...accessKinds }[name];
  await report((surroundings) => importFile(file, kind, options, surroundings));
}

async function report(work: (surroundings: Surroundings) => Promise<string>): Promise<void> {
  const clock = Date.now;
  const progress = progressOn(process.stderr, clock);
  console.log(await work({ clock, env: process.env, progress }).finally(progress.clear));
}
