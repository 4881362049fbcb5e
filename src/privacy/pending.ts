import type { Generated } from "kysely";

declare module "../platform/database/tables.ts" {
  interface Tables {
    pending_erasures: {
      id: Generated<number>;
      org: string;
      person: string | null;
      access_version: Generated<number>;
      /** What each feature's `erase` returned, in the order of `services.personalData`. */
      notes: Generated<unknown[]>;
    };
  }
}

export interface PendingErasure {
  id: number;
  org: string;
  person: string;
  access_version: number;
  notes: unknown[];
}
