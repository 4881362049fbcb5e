import assert from "node:assert";
import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";
import { DAY } from "../../src/platform/clock.ts";
import type { Warehouse } from "../../src/platform/warehouse/warehouse.ts";
import type { Org } from "../../test/support/client.ts";
import { event, group, page, range, space, user } from "../../test/support/records.ts";
import { inParallel } from "./background.ts";

export interface Size {
  people: number;
  spaces: number;
  pages: number;
}

export const STANDARD: Size = { people: 2000, spaces: 200, pages: 20_000 };
export const READS_EACH = 1800;

const PEOPLE_PER_INSERT = 500;
const TEAM_SIZE = 20;
const TEAMS_PER_DEPARTMENT = 10;
const HISTORY = 88 * DAY;
const WORDS =
  "release runbook planning review incident onboarding roadmap pricing migration security hiring budget".split(
    " ",
  );

export function seededRandom(seed: number): () => number {
  const generator = xoroshiro128plus(seed);
  return () => uniformFloat64(generator);
}

/**
 * A made-up organisation. Teams nest in departments. Half of the spaces are open to everyone and the rest to
 * a department and a team. Pages form trees, one in fifty is restricted, and they appear evenly over 88 days.
 */
export class Company {
  readonly size: Size;
  readonly people: string[];
  readonly #teams: number;
  readonly #departments: number;
  readonly #now = Date.now();

  constructor(size: Size) {
    this.size = size;
    this.people = range(size.people, "person-");
    this.#teams = size.people / TEAM_SIZE;
    this.#departments = this.#teams / TEAMS_PER_DEPARTMENT;
  }

  teamRecord(team: number, extraMembers: string[] = []): object {
    const members = this.people.slice(team * TEAM_SIZE, (team + 1) * TEAM_SIZE);
    return group(`team-${team}`, [...members.map((id) => `user:${id}`), ...extraMembers]);
  }

  spaceRecord(index: number, extraReaders: string[] = []): object {
    const closed = index >> 1;
    const readers =
      index % 2
        ? [`group:department-${closed % this.#departments}`, `group:team-${closed % this.#teams}`]
        : ["everyone"];
    return space(`space-${index}`, [...readers, ...extraReaders]);
  }

  mayRead(person: number, space: number): boolean {
    const team = Math.floor(person / TEAM_SIZE);
    const closed = space >> 1;
    return (
      space % 2 === 0 ||
      closed % this.#teams === team ||
      closed % this.#departments === Math.floor(team / TEAMS_PER_DEPARTMENT)
    );
  }

  pageRecord(index: number) {
    const { spaces, pages, people } = this.size;
    const place = Math.floor(index / spaces);
    const word = (step: number) => WORDS[Math.floor(index / step) % WORDS.length];
    return page(`page-${index}`, {
      title: `Notes on ${word(1)}, ${word(12)} and ${word(144)} (${index})`,
      space: `space-${index % spaces}`,
      author: this.people[(index * 7919) % people],
      parent: place > 0 ? `page-${Math.floor((place - 1) / 5) * spaces + (index % spaces)}` : null,
      restrictedTo:
        place > 5 && index % 50 === place % 50 ? [`group:department-${index % this.#departments}`] : null,
      topics: [word(1)],
      createdAt: new Date(this.#now - HISTORY * (1 - index / pages)).toISOString(),
    });
  }

  async createIn(org: Org): Promise<void> {
    const numbers = (length: number) => Array.from({ length }, (_, index) => index);
    const teamsOf = (department: number) =>
      numbers(TEAMS_PER_DEPARTMENT).map((n) => `group:team-${department * TEAMS_PER_DEPARTMENT + n}`);
    await org.sync(
      this.people.map((id) => user(id)),
      numbers(this.#teams).map((team) => this.teamRecord(team)),
      numbers(this.#departments).map((department) => group(`department-${department}`, teamsOf(department))),
      numbers(this.size.spaces).map((index) => this.spaceRecord(index)),
    );
    await inParallel(2, numbers(this.size.pages / 5000), (batch) =>
      org.sync(numbers(5000).map((offset) => this.pageRecord(batch * 5000 + offset))),
    );
  }

  /** Different pages, read evenly over the 88 days: mostly those a few days old then, and some lasting favourites. */
  readsOf(person: number, count: number): Map<number, number> {
    const random = seededRandom(person + 1);
    const { pages, spaces } = this.size;
    const reads = new Map<number, number>();
    while (reads.size < count) {
      const moment = random();
      const newest = moment * pages;
      const age = -Math.log(1 - random()) * pages * ((3 * DAY) / HISTORY);
      const index = Math.floor(random() < 0.7 ? newest - age : newest * random() ** 3);
      if (index >= 0 && this.mayRead(person, index % spaces) && !reads.has(index)) {
        reads.set(index, Math.floor(this.#now - HISTORY * (1 - moment)));
      }
    }
    return reads;
  }

  /**
   * Reads spread like those of `readsOf`, made up inside the warehouse, which takes a tenth of the time. A page may be
   * read twice, and an open page next to it stands in for one that the person may not read.
   */
  async insertReads(warehouse: Warehouse, org: string): Promise<void> {
    const { people, pages, spaces } = this.size;
    const random = (seed: number) => `((intHash32(number * 4 + ${seed}) + 0.5) / 4294967296)`;
    for (let first = 0; first < people; first += PEOPLE_PER_INSERT) {
      await warehouse.execute(
        `INSERT INTO events (org, type, item, person, micros, id)
        WITH intDiv(number, ${READS_EACH}) AS reader, intDiv(reader, ${TEAM_SIZE}) AS team,
          ${random(0)} AS moment, moment * ${pages} AS newest,
          newest + log(${random(1)}) * ${pages * ((3 * DAY) / HISTORY)} AS recent,
          toUInt32(if(${random(2)} < 0.7 AND recent >= 0, recent, newest * pow(${random(3)}, 3))) AS wanted,
          intDiv(wanted % ${spaces}, 2) AS closed,
          closed % ${this.#teams} = team OR closed % ${this.#departments} = intDiv(team, ${TEAMS_PER_DEPARTMENT}) AS granted,
          toInt64(${this.#now} - ${HISTORY} * (1 - moment)) * 1000 AS time
        SELECT {org:String}, 'view', concat('page:page-', toString(if(granted, wanted, wanted - wanted % 2))),
          concat('person-', toString(reader)), time, toString(time)
        FROM numbers(${first * READS_EACH}, ${PEOPLE_PER_INSERT * READS_EACH})`,
        { org },
      );
    }
  }

  async reportReads(org: Org, countOf: (person: number) => number): Promise<void> {
    const self = this;
    function* batches() {
      const batch: object[] = [];
      for (const [person, id] of self.people.entries()) {
        for (const [index, at] of self.readsOf(person, countOf(person))) {
          if (batch.push(event("view", `page-${index}`, id, at)) === 5000) yield batch.splice(0);
        }
      }
      yield batch;
    }
    await inParallel(2, batches(), (batch) => org.report(batch));
    // A refresh gives up after two minutes, and a slow machine needs longer for a million pages.
    let status = 503;
    for (let tries = 0; tries < 5 && status === 503; tries++)
      ({ status } = await org.send("POST", "/admin/refresh"));
    assert.equal(status, 200);
  }
}
