import { ROLES } from "../catalog/records.ts";
import { type Settings, withDefaults } from "../catalog/settings-schema.ts";
import { coalesce } from "../platform/coalesce.ts";
import type { Db } from "../platform/database/database.ts";
import { type AccessChanges, readAccessChanges, type Space } from "./access-changes.ts";
import { Policy } from "./policy.ts";
import type { SpaceSlots } from "./space-set.ts";
import { type Person, type SpacesByRole, Viewer } from "./viewer.ts";

const { compare } = new Intl.Collator("en", { numeric: true });

interface KnownPerson {
  person: Person & { active: boolean };
  seat: number;
  /** Casbin's answer, kept until a change could alter it: most changes concern other people. */
  subjects: string[] | undefined;
  viewer: Viewer | undefined;
  resolvedAt: number;
}

/** One organisation's grants, groups and settings in memory, with the people who have called. */
export class AccessIndex {
  readonly spaces = new Map<string, Space>();
  organisation = { id: "", name: "" };
  settings: Settings = withDefaults({});
  excludedSpaces: ReadonlySet<string> = new Set();
  /** The rights of someone who is signed out, as of the last `catchUp`: to read public spaces, and no more. */
  stranger: Viewer;

  readonly #db: Db;
  readonly #org: string;
  readonly #slots: SpaceSlots;
  readonly #policy = Policy.create();
  readonly #people = new Map<string, KnownPerson>();
  readonly #spacesOfSubject = new Map<string, SpacesByRole>();
  #spacesByName: Space[] | undefined;
  #version = 0;

  constructor(db: Db, org: string, slots: SpaceSlots) {
    this.#db = db;
    this.#org = org;
    this.#slots = slots;
    this.stranger = this.#strangerReading([]);
  }

  get spacesByName(): readonly Space[] {
    this.#spacesByName ??= [...this.spaces.values()].sort((a, b) => compare(a.name, b.name));
    return this.#spacesByName;
  }

  /** The rights of an active person at this version or a later one, if they have been worked out already. */
  heldViewer(personId: string, version: number): Viewer | undefined {
    const known = this.#people.get(personId);
    return known && known.resolvedAt >= version ? known.viewer : undefined;
  }

  /** The person's rights at this version or a later one; nothing if they are unknown or not active. */
  async viewer(personId: string, version: number): Promise<Viewer | undefined> {
    const known = this.#people.get(personId);
    if (known && known.resolvedAt >= version) return known.viewer;
    await this.#update({ personId, version });
    return this.#people.get(personId)?.viewer;
  }

  async catchUp(version: number): Promise<void> {
    if (this.#version < version) await this.#update({ version });
  }

  // Casbin's calls are asynchronous, so changing it and reading it take turns here.
  readonly #update = coalesce(async (requests: { personId?: string; version: number }[]) => {
    const policy = await this.#policy;
    const personIds = new Set(requests.flatMap(({ personId }) => personId ?? []));
    const wanted = [...personIds].filter((id) => !this.#people.has(id));
    if (wanted.length > 0 || requests.some(({ version }) => version > this.#version)) {
      await this.#apply(
        policy,
        await readAccessChanges(this.#db, this.#org, this.#version, wanted),
        personIds,
      );
    }
    for (const id of personIds) {
      const known = this.#people.get(id);
      if (!known) continue;
      known.subjects ??= await this.#subjectsOf(policy, known.person);
      const { person, seat, subjects } = known;
      const granted = subjects.flatMap((subject) => this.#spacesOf(policy, subject) ?? []);
      known.viewer = person.active ? new Viewer(person, seat, subjects, granted, this.#slots) : undefined;
      known.resolvedAt = this.#version;
    }
  });

  async #apply(policy: Policy, changes: AccessChanges, wanted: Set<string>): Promise<void> {
    for (const person of changes.people) {
      const known = this.#people.get(person.id);
      if (known) Object.assign(known, { person, subjects: undefined });
      else if (wanted.has(person.id))
        this.#people.set(person.id, {
          person,
          seat: this.#people.size + 1,
          subjects: undefined,
          viewer: undefined,
          resolvedAt: 0,
        });
    }
    const settings = withDefaults(changes.settings);
    let concernsAll = settings.allowPublic !== this.settings.allowPublic;
    for (const { member, group_id, present } of changes.links) {
      if (member.startsWith("group:")) {
        concernsAll = true;
      } else {
        const known = this.#people.get(member.slice("user:".length));
        if (!known) continue;
        known.subjects = undefined;
      }
      await policy.setMembership(member, `group:${group_id}`, present);
    }
    if (concernsAll) for (const known of this.#people.values()) known.subjects = undefined;
    for (const { deleted, ...space } of changes.spaces) {
      if (deleted) this.spaces.delete(space.id);
      else this.spaces.set(space.id, space);
    }
    if (changes.spaces.length > 0) {
      this.#spacesByName = undefined;
      await policy.setGrants(this.spaces.values());
      this.#spacesOfSubject.clear();
    }
    this.organisation = { id: changes.id, name: changes.name };
    this.settings = settings;
    this.excludedSpaces = new Set(this.settings.ranking.excludedSpaces);
    const publicGrants = (this.settings.allowPublic && policy.grantsOf("public")) || [];
    this.stranger = this.#strangerReading(publicGrants.map(({ space }) => space));
    this.#version = changes.version;
  }

  #strangerReading(spaces: string[]): Viewer {
    const none = this.#slots.setOf([]);
    const granted = { reader: this.#slots.setOf(spaces), writer: none, admin: none };
    return new Viewer({ id: "", name: "", admin: false, guest: true }, 0, ["public"], [granted], this.#slots);
  }

  async #subjectsOf(policy: Policy, person: Person): Promise<string[]> {
    const self = `user:${person.id}`;
    await policy.setMembership(self, "everyone", !person.guest);
    await policy.setMembership(self, "public", this.settings.allowPublic);
    return policy.subjectsOf(self);
  }

  #spacesOf(policy: Policy, subject: string): SpacesByRole | undefined {
    const grants = policy.grantsOf(subject);
    if (!grants) return undefined;
    return this.#spacesOfSubject.getOrInsertComputed(subject, () => {
      const atLeast = (rank: number) =>
        this.#slots.setOf(grants.filter(({ role }) => ROLES.indexOf(role) >= rank).map(({ space }) => space));
      return { reader: atLeast(0), writer: atLeast(1), admin: atLeast(2) };
    });
  }
}
