import { z } from "zod";
import { chunksOf } from "../platform/collections.ts";
import type { Db } from "../platform/database/database.ts";
import type { ItemRef } from "../platform/item-ref.ts";
import { addToOutbox } from "../platform/stream/outbox.ts";
import { orgKey } from "./organisations.ts";

const REFS_PER_MESSAGE = 1000;

/** A message of the topic `items`. It only names what changed: consumers read the present state, so order never matters. */
export const itemAnnouncementSchema = z.object({
  org: orgKey,
  refs: z.array(z.custom<ItemRef>((ref) => typeof ref === "string" && /^[a-z]+:[^\0\p{Cs}]+$/u.test(ref))),
  /** By the wall clock, for measuring how far a consumer lags. */
  sent: z.int().optional(),
});

/** Call it inside the transaction that creates, changes or deletes the items, or anything that belongs to them. */
export async function announceItems(transaction: Db, org: string, changed: ItemRef[]): Promise<void> {
  for (const refs of chunksOf(changed, REFS_PER_MESSAGE)) {
    await addToOutbox(transaction, "items", {
      key: org + refs[0],
      value: JSON.stringify({ org, refs, sent: Date.now() }),
    });
  }
}
