import type { Role } from "../catalog/records.ts";
import type { Named } from "../platform/fields.ts";
import { type ItemKind, type ItemRef, itemRef } from "../platform/item-ref.ts";
import { notFound, Problem } from "../platform/problem.ts";
import type { Item } from "./item-index.ts";
import type { ItemNode } from "./item-node.ts";
import type { AsPerson } from "./permissions.ts";
import type { Viewer } from "./viewer.ts";

/** An entry of a list that requests share. Its node is filled in when a request first gets this far. */
export interface Candidate {
  readonly ref: ItemRef;
  node: ItemNode | undefined;
}

/** Most lists are full after the first few, so each load is twice as long as the one before. */
const FIRST_LOAD = 50;
const LONGEST_LOAD = 400;

/**
 * The one path from candidate ids to what a person is shown. Calls `take`, in order, for each candidate
 * that they may open, until it returns false. It returns a promise only if items have to be loaded.
 * A candidate that `isUnwanted` says `take` would pass over is not loaded.
 */
export function forEachVisible<Entry extends Candidate>(
  caller: AsPerson,
  candidates: readonly Entry[],
  take: (item: Item, candidate: Entry) => boolean,
  isUnwanted?: (candidate: Entry) => boolean,
): Promise<void> | undefined {
  const { viewer, versions, resident } = caller;
  if (!resident.items.isCurrent(versions))
    return resident.items.load([], versions).then(() => forEachVisible(caller, candidates, take, isUnwanted));
  const stoppedAt = takeHeld(viewer, candidates, 0, take, isUnwanted);
  return stoppedAt === undefined ? undefined : loadAndTake(caller, candidates, stoppedAt, take, isUnwanted);
}

/** Returns the position of the first candidate that must be loaded, or nothing once it is done. */
function takeHeld<Entry extends Candidate>(
  viewer: Viewer,
  candidates: readonly Entry[],
  from: number,
  take: (item: Item, candidate: Entry) => boolean,
  isUnwanted?: (candidate: Entry) => boolean,
): number | undefined {
  for (let index = from; index < candidates.length; index++) {
    const candidate = candidates[index] as Entry;
    const { node } = candidate;
    if (!node || node.evicted) {
      if (isUnwanted?.(candidate)) continue;
      return index;
    }
    const item = viewer.open(node);
    if (item && !take(item, candidate)) break;
  }
}

async function loadAndTake<Entry extends Candidate>(
  { viewer, versions, resident }: AsPerson,
  candidates: readonly Entry[],
  from: number | undefined,
  take: (item: Item, candidate: Entry) => boolean,
  isUnwanted?: (candidate: Entry) => boolean,
): Promise<void> {
  for (let length = FIRST_LOAD; from !== undefined; length = Math.min(2 * length, LONGEST_LOAD)) {
    const ahead = candidates.slice(from, from + length).filter((candidate) => !isUnwanted?.(candidate));
    const nodes = await resident.items.load(
      ahead.map(({ ref }) => ref),
      versions,
    );
    for (const [position, entry] of ahead.entries()) entry.node = nodes[position];
    from = takeHeld(viewer, candidates, from, take, isUnwanted);
  }
}

/** Nothing if it is missing or the person may not see it. */
export async function findVisible(caller: AsPerson, ref: ItemRef): Promise<Item | undefined> {
  const [node] = await caller.resident.items.load([ref], caller.versions);
  return node && caller.viewer.open(node);
}

/** Those of the items that the person may open, in their order. */
export async function allVisible(caller: AsPerson, refs: ItemRef[]): Promise<Item[]> {
  const nodes = await caller.resident.items.load(refs, caller.versions);
  return nodes.flatMap((node) => caller.viewer.open(node) ?? []);
}

/** The item, or the same 404 whether it is missing or the person may not see it. */
export async function requireVisible(caller: AsPerson, kind: ItemKind, id: string): Promise<Item> {
  const item = await findVisible(caller, itemRef(kind, id));
  if (!item) throw notFound(kind);
  return item;
}

export function requireRole({ viewer }: AsPerson, role: Role, space: string): void {
  if (!viewer.holds("reader", space)) throw notFound("space");
  if (!viewer.holds(role, space)) throw new Problem(403, `This needs the role ${role} in the space.`);
}

/** The spaces in which the person holds the role or a higher one, by name. */
export function namedSpaces({ viewer, resident }: AsPerson, role: Role): Named[] {
  return resident.access.spacesByName.filter(({ id }) => viewer.holds(role, id));
}
