import { hash, randomBytes } from "node:crypto";
import { text } from "node:stream/consumers";
import { Command, Option } from "commander";
import { type SqlRequest, sqlRequest } from "../analytics/sql/request.ts";
import { parseOrRefuse } from "../platform/problem.ts";
import { call, WHERE } from "./operator-commands.ts";

export function sqlCommand(): Command {
  return new Command("sql")
    .summary("run a read-only query on the warehouse")
    .description(
      "Run a read-only query: through the service at FOYER_URL with FOYER_ROOT_KEY, or else on CLICKHOUSE_URL or FOYER_DATA_DIR",
    )
    .argument("[query]", "ClickHouse SQL; read from standard input if it is left out")
    .addOption(
      new Option("--format <format>", "json has one object on each line")
        .choices(sqlRequest.shape.format.unwrap().options)
        .default("table"),
    )
    .action(async (given: string | undefined, { format }: Pick<SqlRequest, "format">) => {
      const query = given ?? (process.stdin.isTTY ? "" : await text(process.stdin));
      // Loaded here, so that the other commands start quickly.
      const { runWhereTheDataIs } = await import("./sql.ts");
      process.stdout.write(await runWhereTheDataIs(parseOrRefuse(sqlRequest, { query, format }, "query")));
    });
}

export function analystCommand(): Command {
  return new Command("analyst")
    .summary("print the ClickHouse user, grants and views for an outside analyst")
    .description(
      `Print the statements that confine an analyst to one organisation's aggregates. It asks ${WHERE}`,
    )
    .argument("<organisation>", "the organisation's id")
    .argument("<name>", "a name for the analyst: small letters, digits and underscores")
    .action(async (organisation: string, name: string) => {
      const password = randomBytes(24).toString("base64url");
      const { user, statements } = await call<{ user: string; statements: string[] }>(
        "POST",
        `orgs/${encodeURIComponent(organisation)}/analyst-sql`,
        { user: name, passwordHash: hash("sha256", password) },
      );
      console.log(statements.map((statement) => `${statement};`).join("\n\n"));
      console.error(`\nUser and database: ${user}\nPassword (shown only this once): ${password}`);
    });
}
