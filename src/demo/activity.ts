import { randomInt } from "node:crypto";
import { DAY, HOUR } from "../platform/clock.ts";
import { CAST, COLLEAGUES, type DemoPerson, NEWCOMER } from "./company.ts";
import { chance, type DemoPage, PAGES, wouldOpen } from "./wiki.ts";

export interface DemoEvent {
  type: "view" | "like" | "comment";
  page: string;
  user: string;
  at: Date;
}

const VISITS_IN_A_WORKING_HOUR = 40;

/** New pages draw readers, and each day a few old ones come back into fashion. */
function appealOf(page: DemoPage, foundedAt: number, time: number): number {
  const daysOld = (time - foundedAt + page.ageMs) / DAY;
  if (daysOld < 0) return 0;
  return 0.05 + 0.5 * chance(page.id, Math.floor(time / DAY)) ** 6 + 0.45 / (1 + daysOld / 2);
}

/** That many visits by colleagues, with the odd like and comment, in the stretch that ends at `until`. */
export function visits(count: number, foundedAt: number, until: number, stretchMs: number): DemoEvent[] {
  const appeals = PAGES.map((page) => appealOf(page, foundedAt, until - stretchMs));
  const events: DemoEvent[] = [];
  for (let made = 0; made < count;) {
    const reader = COLLEAGUES[randomInt(COLLEAGUES.length)] as DemoPerson;
    const index = randomInt(PAGES.length);
    const page = PAGES[index] as DemoPage;
    const interest = (appeals[index] ?? 0) * (reader.team === page.space.team ? 1 : 0.3);
    if (!wouldOpen(reader, page) || Math.random() >= interest) continue;
    made++;
    const visit = { page: page.id, user: reader.id, at: new Date(until - randomInt(stretchMs)) };
    events.push({ type: "view", ...visit });
    if (Math.random() < 0.1) events.push({ type: "like", ...visit });
    if (Math.random() < 0.03) events.push({ type: "comment", ...visit });
  }
  return events;
}

/** Nights and weekends are quiet. */
export function history(foundedAt: number, since: number, until: number): DemoEvent[] {
  const events: DemoEvent[] = [];
  for (let end = until; end - HOUR >= since; end -= HOUR) {
    const time = new Date(end);
    const isWorking = time.getDay() % 6 !== 0 && time.getHours() >= 9 && time.getHours() <= 18;
    events.push(...visits(VISITS_IN_A_WORKING_HOUR / (isWorking ? 1 : 8), foundedAt, end, HOUR));
  }
  return events;
}

/** What the people whom a visitor can be had read before the first start: mostly their own team's pages. */
export function earlierReads(foundedAt: number): DemoEvent[] {
  return CAST.filter(({ id }) => id !== NEWCOMER).flatMap((reader) =>
    PAGES.filter(
      (page) =>
        wouldOpen(reader, page) &&
        chance(reader.id, page.id) < (reader.team === page.space.team ? 0.4 : 0.08),
    ).map(({ id, ageMs }) => ({
      type: "view" as const,
      page: id,
      user: reader.id,
      at: new Date(foundedAt - Math.min(ageMs, 21 * DAY) * chance(id, reader.id)),
    })),
  );
}
