import type { Role } from "../catalog/records.ts";
import type { Item } from "./item-index.ts";
import type { ItemNode } from "./item-node.ts";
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
  /** A small number that stays the person's while the organisation is resident. */
  readonly seat: number;
  /** The person, their groups through any nesting, and `everyone` and `public` where those apply. */
  readonly subjects: string[];
  readonly readable: SpaceSet;
  readonly #granted: SpacesByRole[];
  readonly #slots: SpaceSlots;

  constructor(person: Person, seat: number, subjects: string[], granted: SpacesByRole[], slots: SpaceSlots) {
    this.person = person;
    this.seat = seat;
    this.subjects = subjects;
    this.readable = unionOf(granted.map((spaces) => spaces.reader));
    this.#granted = granted;
    this.#slots = slots;
  }

  holds(role: Role, space: string): boolean {
    const slot = this.#slots.find(space);
    return slot !== undefined && this.#granted.some((spaces) => hasSlot(spaces[role], slot));
  }

  /** Those in which the person holds the role or a higher one. */
  spacesAs(role: Role): string[] {
    const held = unionOf(this.#granted.map((spaces) => spaces[role]));
    return this.#slots.ids.filter((_, slot) => hasSlot(held, slot));
  }

  get administersAnySpace(): boolean {
    return this.#granted.some(({ admin }) => admin.some(Boolean));
  }

  /** The one rule for who may see an item. Returns the item only if this person may open it. */
  open(node: ItemNode): Item | undefined {
    const { item } = node;
    if (!item || !hasSlot(this.readable, item.spaceSlot)) return undefined;
    const restrictions = node.restrictions();
    if (!restrictions) return undefined;
    for (const restriction of restrictions) if (!this.isAmong(restriction)) return undefined;
    return item;
  }

  isAmong(subjects: ReadonlySet<string>): boolean {
    return this.subjects.some((subject) => subjects.has(subject));
  }
}
