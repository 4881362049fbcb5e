import { findOrganisation } from "../../src/catalog/organisations.ts";
import type { RunningService } from "../../src/cli/service.ts";
import type { Org } from "./client.ts";

/** The random key under which the stores know an organisation. */
export async function keyOf({ services }: RunningService, org: Org): Promise<string> {
  return (await findOrganisation(services.db, org.id))?.org as string;
}
