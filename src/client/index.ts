export { type ClientOptions, createClient, type FoyerClient, FoyerError, orThrow } from "./client.js";
export { type FullSyncOptions, fullSync, type SyncRecord } from "./full-sync.js";
export type { Paths, Problem } from "./paths.js";
