import { type AuditEntry, differences } from "../audit/audit.ts";
import type { RecordKind } from "./records.ts";

/** The audit entry for a change to a record, if it touches the fields that `describe` picks. */
export function entryFor<Stored extends { deleted: boolean }>(
  kind: RecordKind,
  target: string,
  { before, after }: { before: Stored | undefined; after: Stored },
  describe: (row: Stored) => object,
): AuditEntry[] {
  if (!before || before.deleted) {
    return after.deleted ? [] : [{ action: `${kind}.created`, target, after: describe(after) }];
  }
  if (after.deleted) return [{ action: `${kind}.deleted`, target, before: describe(before) }];
  const changed = differences(describe(before), describe(after));
  return changed ? [{ action: `${kind}.changed`, target, ...changed }] : [];
}
