import type { KyInstance } from "ky";
import { CAST, COLLEAGUES, NEWCOMER, type Team } from "./company.ts";

const FOLLOWED_TEAMMATES = 6;

const TOPICS: Partial<Record<Team, string[]>> = {
  engineering: ["firmware", "sql", "bluetooth"],
  operations: ["shipping", "security", "policy"],
  product: ["research", "app", "cargo"],
  support: ["battery", "warranty", "firmware"],
  people: ["policy", "benefits"],
  leadership: ["fleets", "finance", "releases"],
  partners: ["repairs", "battery"],
};

const POSTS = [
  ["ruth.adler", "leadership", "The board pack is due on Friday. Two pages each, please."],
  ["noor.haddad", "workshop", "The new spoke chart is on our wall, and wheel builds take ten minutes less."],
  ["diego.ferrer", "support", "The queue is under 20 for the first time since spring. Thank you, all."],
  ["hana.sato", "handbook", "Sam Whitlock joins Sales this week. Say hello, and offer a test ride."],
  [
    "priya.raman",
    "product",
    "I need three people who ride in gloves to try the new ride screen. It takes 15 minutes.",
  ],
  [
    "maya.okafor",
    "engineering",
    "The firmware rollout is at 50% with no rollbacks. The rest goes out tomorrow.",
  ],
  ["tom.lindqvist", "handbook", "The bike store is shut on Thursday morning while the new sockets go in."],
] as const;

/** Everyone whom a visitor can be follows the others, some teammates and their team's topics. The newcomer follows nothing. */
export async function seedFeeds(api: KyInstance): Promise<void> {
  for (const { id, team } of CAST.filter(({ id }) => id !== NEWCOMER)) {
    const teammates = COLLEAGUES.filter((colleague) => colleague.team === team).slice(0, FOLLOWED_TEAMMATES);
    // A guest can follow only those whose questions or answers they have seen.
    const people = team === "partners" ? [] : [...CAST, ...teammates].filter((other) => other.id !== id);
    const paths = [
      ...people.map(({ id }) => `users/${id}`),
      ...(TOPICS[team] ?? []).map((topic) => `topics/${topic}`),
    ];
    for (const path of paths) await api.put(`${path}/follow`, { headers: { "foyer-user": id } });
  }
  for (const [person, space, body] of POSTS) {
    const headers = { "foyer-user": person, "idempotency-key": "first post" };
    await api.post("posts", { json: { body, space }, headers }).json();
  }
}
