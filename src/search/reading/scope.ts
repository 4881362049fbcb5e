import type { Item } from "../../permissions/item-index.ts";
import type { AsPerson, InOrganisation } from "../../permissions/permissions.ts";
import { forEachVisible } from "../../permissions/visible.ts";
import { chunksOf } from "../../platform/collections.ts";
import type { ItemRef } from "../../platform/item-ref.ts";
import { isQuestion } from "../tables.ts";
import type { IndexCopy } from "./index-copy.ts";
import type { Admits } from "./ranking.ts";

export interface Filters {
  kind?: "question" | "page" | undefined;
  space?: string | undefined;
  topic?: string | undefined;
  /** Narrows the spaces that are looked in. As the index may lag, the caller checks what is found. */
  within?: ((space: string) => boolean) | undefined;
}

/** What a query may find. */
export interface Scope extends Filters {
  organisation: InOrganisation;
  /** Only spares work, because the index may lag: `open` decides. */
  mayRead(space: string): boolean;
  /** Those of the items that may be shown, in order. */
  open(refs: ItemRef[]): Promise<Item[]>;
}

export function scopeOf(caller: AsPerson, { kind, space, topic, within }: Filters): Scope {
  return {
    organisation: caller,
    kind,
    space,
    topic,
    mayRead: (id) => caller.viewer.holds("reader", id) && (within?.(id) ?? true),
    async open(refs) {
      const items: Item[] = [];
      const candidates = refs.map((ref) => ({ ref, node: undefined }));
      await forEachVisible(caller, candidates, (item) => items.push(item) > 0);
      return items;
    },
  };
}

export function admitsOf({ spaces, spaceIds, refs, topics }: IndexCopy, scope: Scope): Admits {
  const readable: boolean[] = [];
  return (slot) => {
    const position = spaces[slot] as number;
    if (readable[position] === undefined) {
      const space = spaceIds[position] as string;
      readable[position] = (scope.space ?? space) === space && scope.mayRead(space);
    }
    return (
      readable[position] &&
      (!scope.kind || isQuestion(refs[slot] as ItemRef) === (scope.kind === "question")) &&
      (!scope.topic || (topics[slot] as string[]).includes(scope.topic))
    );
  };
}

const GROWTH = 4;
const OPENED_AT_ONCE = 1000;

/**
 * Permissions come before the limit: it asks `bestSlots` for more and more until `count` may be shown,
 * or none is left.
 */
export async function firstVisible(
  index: IndexCopy,
  scope: Scope,
  count: number,
  bestSlots: (count: number) => number[],
  isWanted: (ref: ItemRef) => boolean = () => true,
): Promise<Item[]> {
  const items: Item[] = [];
  const tried = new Set<ItemRef>();
  for (let asked = count; ; asked *= GROWTH) {
    const slots = bestSlots(asked);
    const refs = slots.map((slot) => index.refs[slot] as ItemRef).filter((ref) => !tried.has(ref));
    for (const ref of refs) tried.add(ref);
    for (const some of chunksOf(refs.filter(isWanted), OPENED_AT_ONCE)) {
      for (const item of await scope.open(some)) {
        const passes =
          (scope.space ?? item.space.id) === item.space.id &&
          (!scope.topic || item.topics.includes(scope.topic));
        if (passes && items.push(item) === count) return items;
      }
    }
    if (slots.length < asked) return items;
  }
}
