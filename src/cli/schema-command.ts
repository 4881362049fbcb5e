import { Command } from "commander";
import { warehouseMigrations } from "../platform/warehouse/migrate.ts";

export function replicatedSchemaCommand(): Command {
  return new Command("replicated-schema")
    .summary("print the warehouse's tables as replicated ClickHouse gets them")
    .description(
      "Print the warehouse's replicated table definitions. With CLICKHOUSE_CLUSTER, Foyer applies them",
    )
    .action(async () => {
      // Loaded here, so that the other commands start quickly.
      const { replicated } = await import("../platform/warehouse/replication.ts");
      for (const { name, statements } of warehouseMigrations())
        console.log(
          `-- ${name}\n\n${statements.map((statement) => `${replicated(statement).trim()};\n`).join("\n")}`,
        );
    });
}
