import { qaOrganisation } from "../qa/support.ts";
import type { useFoyer } from "../support/foyer.ts";
import { pageClient, pagesAs } from "../support/pages.ts";

/** The Q&A's usual organisation, with its people's pages and those of someone signed out. */
export async function qaSite(foyer: ReturnType<typeof useFoyer>, privileges?: object) {
  const org = await qaOrganisation(foyer, privileges);
  const [ann, bob, cy, mo, dee] = await Promise.all(
    ["ann", "bob", "cy", "mo", "dee"].map((person) => pagesAs(foyer, org, person)),
  );
  return { org, ann, bob, cy, mo, dee, stranger: pageClient(foyer.url, org.id) };
}

/** A page's words, without its markup. */
export const wordsOf = ({ text }: { text: string }) =>
  text
    .slice(text.indexOf("<main"))
    .replace(/<[^>]+>/g, " ")
    .replace(/\s+/g, " ");

export const hiddenField = ({ text }: { text: string }, name: string) =>
  [...text.matchAll(new RegExp(`name="${name}" value="([^"]*)"`, "g"))].at(-1)?.[1];

export const postsOn = ({ text }: { text: string }) =>
  [...text.matchAll(/<article id="post-([^"]+)"/g)].map(([, id]) => id);

/** Where the link that adds to a list leads. */
export const moreOf = ({ text }: { text: string }, list: string) =>
  new RegExp(`data-append="${list}" href="([^"]+)"`).exec(text)?.[1].replaceAll("&amp;", "&");
