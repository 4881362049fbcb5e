import type { Db } from "../platform/database/database.ts";
import type { NotificationKind } from "./tables.ts";

interface NewNotification {
  org: string;
  person: string | null;
  kind: NotificationKind;
  post: string;
  comment?: string;
  actor: string;
  created_at: Date;
}

/** Nobody is told of what they did themselves. */
export async function notify(transaction: Db, { person, ...notification }: NewNotification): Promise<void> {
  if (!person || person === notification.actor) return;
  await transaction
    .insertInto("notifications")
    .values({ ...notification, person })
    .execute();
}
