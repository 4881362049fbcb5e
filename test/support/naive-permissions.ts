interface Stored {
  user: { guest?: boolean; active?: boolean };
  group: { members: string[] };
  space: { grants: { subject: string }[] };
  page: {
    space: string;
    author: string;
    parent: string | null;
    restrictedTo: string[] | null;
    status: string;
    topics: string[];
  };
}

/** The permission rules, written out as they read. It keeps nothing derived and shares no code with the service. */
export class NaivePermissions {
  allowPublic = true;
  readonly records: { [Kind in keyof Stored]: Map<string, Stored[Kind]> } = {
    user: new Map(),
    group: new Map(),
    space: new Map(),
    page: new Map(),
  };

  /** Nothing names a deleted person any more, so whoever gets the id next inherits nothing. */
  erase(person: string): void {
    const isOther = (subject: string) => subject !== `user:${person}`;
    for (const group of this.records.group.values()) group.members = group.members.filter(isOther);
    for (const space of this.records.space.values())
      space.grants = space.grants.filter(({ subject }) => isOther(subject));
    for (const page of this.records.page.values()) {
      page.restrictedTo &&= page.restrictedTo.filter(isOther);
      if (page.author === person) page.author = "";
    }
  }

  isActive(person: string): boolean {
    return this.records.user.get(person)?.active === true;
  }

  isIn(person: string, subject: string): boolean {
    if (subject === "public") return this.allowPublic;
    if (subject === "everyone") return !this.records.user.get(person)?.guest;
    if (subject.startsWith("user:")) return subject === `user:${person}`;
    const members = this.records.group.get(subject.slice("group:".length))?.members ?? [];
    return members.some((member) => this.isIn(person, member));
  }

  mayRead(person: string, space: string): boolean {
    const grants = this.records.space.get(space)?.grants ?? [];
    return this.isActive(person) && grants.some(({ subject }) => this.isIn(person, subject));
  }

  mayOpen(person: string, id: string): boolean {
    const page = this.records.page.get(id);
    if (page?.status !== "current" || !this.mayRead(person, page.space)) return false;
    if (page.restrictedTo && !page.restrictedTo.some((subject) => this.isIn(person, subject))) return false;
    if (page.parent === null) return true;
    return this.records.page.get(page.parent)?.space === page.space && this.mayOpen(person, page.parent);
  }

  /** The pages that a person who has read nothing may be shown. */
  homeOf(person: string, { space, topic }: { space?: string; topic?: string }): string[] {
    return [...this.records.page]
      .filter(([id, page]) => this.mayOpen(person, id) && page.author !== person)
      .filter(([, page]) => (!space || page.space === space) && (!topic || page.topics.includes(topic)))
      .map(([id]) => id);
  }
}
