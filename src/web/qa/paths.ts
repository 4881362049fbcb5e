import type { InOrganisation } from "../../permissions/permissions.ts";
import type { PostName } from "../../qa/posts.ts";
import { orgPath } from "../paths.ts";

type Where = InOrganisation | string;

/** Where a form about a question or an answer goes, or a page about it is. */
export function postAction(where: Where, { kind, id }: PostName, action: string): string {
  return orgPath(where, `/${kind}s/${encodeURIComponent(id)}/${action}`);
}

export const anchorOf = (post: string): string => `post-${encodeURIComponent(post)}`;

/** The question's page. With an answer, the page shows it however far down the order it is. */
export function threadPath(where: Where, question: string, post = question): string {
  const path = `/questions/${encodeURIComponent(question)}`;
  return post === question
    ? orgPath(where, path)
    : `${orgPath(where, path, { answer: post })}#${anchorOf(post)}`;
}

export function topicsPath(where: Where, topics: string[], query?: Parameters<typeof orgPath>[2]): string {
  return orgPath(
    where,
    topics.length > 0 ? `/questions/tagged/${topics.map(encodeURIComponent).join("+")}` : "/questions",
    query,
  );
}

export const profilePath = (where: Where, person: string): string =>
  orgPath(where, `/people/${encodeURIComponent(person)}`);
