import type { RawBuilder } from "kysely";
import type { z } from "zod";
import type { CatalogWriting } from "../catalog/management.ts";
import type { Db } from "../platform/database/database.ts";
import type { Filterables } from "./filters.ts";
import type { Operation } from "./operations.ts";

export interface Resource extends Record<string, unknown> {
  id: string;
}

/** What users and groups each bring to the same six calls. Writes return how many records they changed. */
export interface ResourceType<Body> {
  name: "User" | "Group";
  kind: "user" | "group";
  body: z.ZodType<Body>;
  maxBodyBytes: number;
  maxOperations: number;
  /** Every resource of every organisation, with the columns `org` and `id` and those that filters name. */
  source: RawBuilder<unknown>;
  filterables(org: string): Filterables;
  /** In the order of their ids. `wants` lets it skip an attribute that is costly to load. */
  load(db: Db, org: string, ids: string[], wants: (attribute: string) => boolean): Promise<Resource[]>;
  idFor(body: Body): string;
  create(writing: CatalogWriting, id: string, body: Body): Promise<number>;
  replace(writing: CatalogWriting, id: string, body: Body): Promise<number>;
  patch(writing: CatalogWriting, id: string, operations: Operation[]): Promise<number>;
}
