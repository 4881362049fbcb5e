import { openMemoryCache } from "../platform/cache/memory.ts";
import { readConfig } from "../platform/config.ts";
import { type ApiDocument, describeApi } from "../platform/http/openapi.ts";
import { createLog } from "../platform/log.ts";
import type { Stores } from "../platform/stores.ts";
import { allFeatures } from "./features/all.ts";
import { createServices } from "./services.ts";

/** What `/openapi.json` serves, for the build. Opening the stores takes seconds, and wiring routes never uses them. */
export async function describeWithoutStores(): Promise<ApiDocument> {
  const stores = { db: {}, stream: {}, warehouse: {}, cache: openMemoryCache() } as Stores;
  const config = readConfig({ FOYER_ROOT_KEY: crypto.randomUUID() });
  const services = await createServices(stores, config, Date.now, createLog("silent"));
  return describeApi(allFeatures(services).flatMap(({ routes }) => routes));
}
