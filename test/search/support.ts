import { qaOrganisation } from "../qa/support.ts";
import type { useFoyer } from "../support/foyer.ts";

export async function searchOrganisation(foyer: ReturnType<typeof useFoyer>) {
  const org = await qaOrganisation(foyer);
  const list =
    (path: string, name: string) =>
    async (text: string, more = {}, person = "cy") =>
      (await org.as(person).get(`${path}?${new URLSearchParams({ [name]: text, ...more })}`)).items;
  const search = list("/search", "q");
  return {
    ...org,
    search,
    suggest: list("/search/suggestions", "q"),
    similar: list("/questions/similar", "title"),
    titles: async (...query: Parameters<typeof search>) => titlesOf(await search(...query)),
    /** Asks each in turn, and waits until all are indexed. Returns their ids. */
    async post(...questions: (string | object)[]) {
      const ids: string[] = [];
      for (const question of questions)
        ids.push(
          await org.ask({ body: "", ...(typeof question === "string" ? { title: question } : question) }),
        );
      await org.refresh();
      return ids;
    },
    rebuild: () => org.post("/admin/search/rebuild"),
  };
}

export const titlesOf = (items: { title: string }[]) => items.map(({ title }) => title);

export const marked = (text: string, ranges: [number, number][]) =>
  ranges.map((range) => text.slice(...range));
