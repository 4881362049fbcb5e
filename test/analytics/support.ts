import { DAY } from "../../src/platform/clock.ts";

export const dayOf = (time: number) => new Date(time).toISOString().slice(0, 10);

export const rowsOf = async (caller, name: string, query = "") =>
  (await caller.get(`/analytics/${name}?${query}`)).rows;

export interface Logged {
  type: string;
  page: string;
  user: string;
  at: number;
}

/** What counts of a log: each distinct view and comment, and each like that no unlike followed. */
export function countable(log: Logged[]): Logged[] {
  const distinct = [
    ...new Map(
      log.map((each) => [JSON.stringify([each.type, each.page, each.user, each.at]), each]),
    ).values(),
  ];
  const votes = distinct.filter(({ type }) => type.endsWith("like"));
  const latest = [...Map.groupBy(votes, ({ page, user }) => `${page}\n${user}`).values()].map(
    (own) => own.sort((a, b) => b.at - a.at || b.type.localeCompare(a.type))[0],
  );
  return [
    ...distinct.filter(({ type }) => !type.endsWith("like")),
    ...latest.filter(({ type }) => type === "like"),
  ];
}

export function measure(events: Logged[]) {
  const of = (wanted: string) => events.filter(({ type }) => type === wanted);
  return {
    views: of("view").length,
    readers: new Set(of("view").map(({ user }) => user)).size,
    likes: of("like").length,
    comments: of("comment").length,
  };
}

const byThen = (field: string) => (a, b) => b[field] - a[field] || (a.id < b.id ? -1 : 1);

/** The reports on reading, by brute force over countable events. */
export function expectedReports(events: Logged[], from: string, to: string) {
  const end = Date.parse(to) + DAY;
  const between = (list: Logged[], since: number, until: number) =>
    list.filter(({ at }) => at >= since && at < until);
  const byDay = Map.groupBy(events, ({ at }) => dayOf(at));
  const days = Array.from({ length: (end - Date.parse(from)) / DAY }, (_, index) =>
    dayOf(Date.parse(from) + index * DAY),
  );
  const byPage = [...Map.groupBy(events, ({ page }) => page)];
  const rising = byPage.map(([id, own]) => {
    const { readers } = measure(between(own, end - 7 * DAY, end));
    const readersBefore = measure(between(own, end - 14 * DAY, end - 7 * DAY)).readers;
    return { id, readers, readersBefore, gain: readers - readersBefore };
  });
  return {
    activity: days.map((day) => ({ day, ...measure(byDay.get(day) ?? []) })),
    "top-pages": byPage
      .map(([id, own]) => ({ id, ...measure(between(own, Date.parse(from), end)) }))
      .filter(({ readers }) => readers >= 3)
      .sort(byThen("readers")),
    "rising-pages": rising.filter(({ readers, gain }) => readers >= 3 && gain > 0).sort(byThen("gain")),
  };
}

export const topIds = async (caller) => (await rowsOf(caller, "top-pages")).map(({ id }) => id).sort();
