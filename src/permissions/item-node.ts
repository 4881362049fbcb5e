import { MAX_PAGE_DEPTH } from "../catalog/pages.ts";
import type { Item } from "./item-index.ts";

type Restriction = ReadonlySet<string>;

const UNRESTRICTED: readonly Restriction[] = [];

/** An item's place in its tree. Lists hold nodes directly, and changes are applied to the nodes. */
export class ItemNode {
  /** Absent when the item is a draft, archived, deleted or not yet known. */
  item: Item | undefined = undefined;
  parent: ItemNode | undefined = undefined;
  /** An evicted node gets no more changes, so a later request must load the item again. */
  evicted = false;

  readonly #forest: { revision: number };
  #walkedAt = -1;
  #restrictions: readonly Restriction[] | undefined = undefined;

  /** Whoever changes any node of the forest raises its revision. */
  constructor(forest: { revision: number }) {
    this.#forest = forest;
  }

  /** Those of the item and all its ancestors, or nothing if nobody may see it. They are the same for everyone, and so are kept. */
  restrictions(): readonly Restriction[] | undefined {
    if (this.#walkedAt !== this.#forest.revision) {
      this.#restrictions = this.#walkToRoot();
      this.#walkedAt = this.#forest.revision;
    }
    return this.#restrictions;
  }

  #walkToRoot(): readonly Restriction[] | undefined {
    const found: Restriction[] = [];
    let depth = 0;
    for (let step: ItemNode | undefined = this; step; step = step.parent) {
      const { item } = step;
      if (!item || item.spaceSlot !== this.item?.spaceSlot || ++depth > MAX_PAGE_DEPTH) return undefined;
      if (item.restrictedTo) found.push(item.restrictedTo);
      if (item.restrictedInFoyer) found.push(item.restrictedInFoyer);
    }
    return found.length > 0 ? found : UNRESTRICTED;
  }
}
