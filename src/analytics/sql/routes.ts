import { z } from "zod";
import { requireOrganisation } from "../../catalog/organisations.ts";
import type { Guards } from "../../identity/guards.ts";
import type { Clock } from "../../platform/clock.ts";
import { id } from "../../platform/fields.ts";
import { API, type Route, route } from "../../platform/http/route.ts";
import type { Stores } from "../../platform/stores.ts";
import { updateAllCopies } from "../copies/copies.ts";
import { analystName, analystSchema, analystStatements } from "./analyst.ts";
import { runSql } from "./console.ts";
import { sqlRequest } from "./request.ts";

type Services = Pick<Stores, "db" | "runPrepared" | "warehouse"> & { guards: Guards; clock: Clock };

export function sqlRoutes(services: Services): Route[] {
  const { db, warehouse, guards } = services;
  return [
    route({
      method: "POST",
      path: `${API}/sql`,
      lane: "report",
      summary: "Run a read-only query on the warehouse",
      guard: guards.operator,
      body: sqlRequest,
      returns: z.object({ output: z.string() }),
      async handle({ body }) {
        await updateAllCopies(services);
        return { output: await runSql(warehouse, body) };
      },
    }),
    route({
      method: "POST",
      path: `${API}/orgs/:id/analyst-sql`,
      summary: "The ClickHouse statements that confine an outside analyst to the organisation. None is run",
      guard: guards.operator,
      params: z.object({ id }),
      body: analystSchema,
      returns: z.object({ user: z.string(), statements: z.array(z.string()) }),
      async handle({ params, body }) {
        const found = await requireOrganisation(db, params.id);
        const [current] = await warehouse.select<{ name: string }>("SELECT currentDatabase() AS name");
        const database = current?.name as string;
        return {
          user: analystName(database, body.user),
          statements: analystStatements(database, found.org, body),
        };
      },
    }),
  ];
}
