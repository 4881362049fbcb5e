import { MAX_PAGE_DEPTH } from "../catalog/pages.ts";
import { ROLES, type Role } from "../catalog/records.ts";
import type { Item, ItemNode } from "./item-index.ts";
import { hasSlot, type SpaceSet, type SpaceSlots, unionOf } from "./space-set.ts";

export interface Person {
  id: string;
  name: string;
  admin: boolean;
  guest: boolean;
}

/** The spaces in which one subject holds each role or a higher one. */
export type SpacesByRole = Record<Role, SpaceSet>;

/** What an active person may do at one access version. It never changes: a new version makes a new one. */
export class Viewer {
  readonly person: Person;
  /** The person, their groups through any nesting, and `everyone` and `public` where those apply. */
  readonly subjects: string[];
  readonly readable: SpaceSet;
  readonly #granted: SpacesByRole[];
  readonly #slots: SpaceSlots;

  constructor(person: Person, subjects: string[], granted: SpacesByRole[], slots: SpaceSlots) {
    this.person = person;
    this.subjects = subjects;
    this.readable = unionOf(granted.map((spaces) => spaces.reader));
    this.#granted = granted;
    this.#slots = slots;
  }

  holds(role: Role, space: string): boolean {
    const slot = this.#slots.find(space);
    return slot !== undefined && this.#granted.some((spaces) => hasSlot(spaces[role], slot));
  }

  roleIn(space: string): Role | undefined {
    return ROLES.findLast((role) => this.holds(role, space));
  }

  readableSpaces(): string[] {
    return this.#slots.ids.filter((_, slot) => hasSlot(this.readable, slot));
  }

  /** The one rule for who may see an item. Returns the item only if this person may open it. */
  open(node: ItemNode): Item | undefined {
    const { item } = node;
    if (!item || !hasSlot(this.readable, item.spaceSlot)) return undefined;
    let depth = 0;
    for (let step: ItemNode | undefined = node; step; step = step.parent) {
      const onPath = step.item;
      if (!onPath || onPath.spaceSlot !== item.spaceSlot || ++depth > MAX_PAGE_DEPTH) return undefined;
      if (onPath.restrictedTo && !this.isAmong(onPath.restrictedTo)) return undefined;
      if (onPath.restrictedInFoyer && !this.isAmong(onPath.restrictedInFoyer)) return undefined;
    }
    return item;
  }

  isAmong(subjects: ReadonlySet<string>): boolean {
    return this.subjects.some((subject) => subjects.has(subject));
  }
}
