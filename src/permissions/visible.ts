import type { Role } from "../catalog/records.ts";
import { type ItemKind, type ItemRef, itemRef } from "../platform/item-ref.ts";
import { notFound, Problem } from "../platform/problem.ts";
import type { Item } from "./item-index.ts";
import type { ItemNode } from "./item-node.ts";
import type { AsPerson } from "./permissions.ts";

/** An entry of a list that requests share. Its node is filled in when a request first gets this far. */
export interface Candidate {
  readonly ref: ItemRef;
  node: ItemNode | undefined;
}

const LOAD_AHEAD = 250;

/**
 * The one path from candidate ids to what a person is shown. Calls `take`, in order, for each candidate
 * that they may open, until it returns false.
 */
export async function forEachVisible<Entry extends Candidate>(
  { viewer, versions, resident: { items } }: AsPerson,
  candidates: readonly Entry[],
  take: (item: Item, candidate: Entry) => boolean,
): Promise<void> {
  if (!items.isCurrent(versions)) await items.load([], versions);
  for (let index = 0; index < candidates.length; index++) {
    const candidate = candidates[index] as Entry;
    if (!candidate.node || candidate.node.evicted) {
      const ahead = candidates.slice(index, index + LOAD_AHEAD);
      const nodes = await items.load(
        ahead.map(({ ref }) => ref),
        versions,
      );
      for (const [position, entry] of ahead.entries()) entry.node = nodes[position];
    }
    const item = viewer.open(candidate.node as ItemNode);
    if (item && !take(item, candidate)) return;
  }
}

/** The item, or the same 404 whether it is missing or the person may not see it. */
export async function requireVisible(caller: AsPerson, kind: ItemKind, id: string): Promise<Item> {
  const [node] = await caller.resident.items.load([itemRef(kind, id)], caller.versions);
  const item = node && caller.viewer.open(node);
  if (!item) throw notFound(kind);
  return item;
}

export function requireRole({ viewer }: AsPerson, role: Role, space: string): void {
  if (!viewer.holds("reader", space)) throw notFound("space");
  if (!viewer.holds(role, space)) throw new Problem(403, `This needs the role ${role} in the space.`);
}
