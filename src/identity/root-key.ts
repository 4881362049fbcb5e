import { timingSafeEqual } from "node:crypto";
import type { Db } from "../platform/database/database.ts";
import { hashOf, newSecret } from "./secrets.ts";

export interface RootKey {
  matches(secret: string): boolean;
  /** Set only by the start that made the key: it cannot be shown again. */
  generated: string | undefined;
}

const NAME = "root key hash";

/** A configured key replaces the generated one for as long as it is set. */
export async function loadRootKey(db: Db, configured: string | undefined): Promise<RootKey> {
  const secret = configured ?? newSecret("root");
  let hash = hashOf(secret);
  if (!configured) {
    const stored = await db
      .insertInto("installation")
      .values({ name: NAME, value: hash })
      .onConflict((conflict) => conflict.column("name").doUpdateSet({ name: NAME }))
      .returning("value")
      .executeTakeFirstOrThrow();
    hash = stored.value;
  }
  return {
    matches: (given) => timingSafeEqual(Buffer.from(hashOf(given)), Buffer.from(hash)),
    generated: !configured && hash === hashOf(secret) ? secret : undefined,
  };
}
