import { hash } from "node:crypto";
import { DAY } from "../platform/clock.ts";
import { ADMIN, CAST, COLLEAGUES, type DemoPerson, TEAMS } from "./company.ts";
import { type DemoSpace, SPACES } from "./spaces.ts";

export interface DemoPage {
  id: string;
  title: string;
  topics: string[];
  space: DemoSpace;
  author: DemoPerson;
  restricted: boolean;
  /** How long before the demo's first start it was written. */
  ageMs: number;
}

/** A number from 0 to 1 that is the same on every run. */
export function chance(...about: (string | number)[]): number {
  return Number.parseInt(hash("sha256", about.join(), "hex").slice(0, 8), 16) / 2 ** 32;
}

export const PAGES: DemoPage[] = SPACES.flatMap((space) => {
  const writers = COLLEAGUES.filter(({ team }) => team === space.team);
  return [...space.pages, ...(space.restricted ?? [])].map((line, index) => {
    const [title = "", ...topics] = line.split(" #");
    return {
      id: `${space.id}-${index + 1}`,
      title,
      topics,
      space,
      author: writers[index % writers.length] as DemoPerson,
      restricted: index >= space.pages.length,
      // Each space lists its news first.
      ageMs: Math.round((0.2 + chance(title) * 2) * (index + 1) ** 1.7 * DAY),
    };
  });
});

/** Keeps the made-up activity believable. What anyone is shown is decided by the real permissions. */
export function wouldOpen({ team }: DemoPerson, { space, restricted }: DemoPage): boolean {
  if (team === "partners") return space.readers === "everyone and partners";
  if (team === space.team) return true;
  return space.readers !== "team" && (!restricted || team === "leadership");
}

function grantsOf({ id, team, readers }: DemoSpace): object[] {
  const grants = [{ subject: `group:${team}`, role: "writer" }];
  if (readers !== "team") grants.push({ subject: "everyone", role: "writer" });
  if (readers === "everyone and partners") grants.push({ subject: "group:partners", role: "writer" });
  if (id === "engineering") grants.push({ subject: "user:maya.okafor", role: "admin" });
  return grants;
}

/** What the company's wiki would send to `POST /sync`. */
export function wikiRecords(foundedAt: number, urlOf: (page: string) => string): object[] {
  const people = [...CAST, ...COLLEAGUES];
  return [
    ...people.map(({ id, name, team }) => ({
      kind: "user",
      id,
      name,
      email: `${id}@wrenfield.example`,
      admin: id === ADMIN,
      guest: team === "partners",
    })),
    ...Object.entries(TEAMS).map(([id, name]) => ({
      kind: "group",
      id,
      name,
      members: people.filter(({ team }) => team === id).map((member) => `user:${member.id}`),
    })),
    ...SPACES.map((space) => ({ kind: "space", id: space.id, name: space.name, grants: grantsOf(space) })),
    ...PAGES.map(({ id, title, topics, space, author, restricted, ageMs }) => ({
      kind: "page",
      id,
      title,
      url: urlOf(id),
      space: space.id,
      author: author.id,
      topics,
      restrictedTo: restricted ? ["group:leadership", `group:${space.team}`] : null,
      createdAt: new Date(foundedAt - ageMs),
      updatedAt: new Date(foundedAt - ageMs),
    })),
  ];
}
