import { PAGES, PEOPLE } from "./content.ts";

export interface Foyer {
  url: string;
  /** It can act as anyone, so it never leaves the wiki's server. */
  apiKey: string;
}

async function call(foyer: Foyer, method: string, path: string, body?: object) {
  const response = await fetch(new URL(`/api/v1/${path}`, foyer.url), {
    method,
    headers: { authorization: `Bearer ${foyer.apiKey}`, "content-type": "application/json" },
    body: JSON.stringify(body),
  });
  const answer = await response.json();
  if (!response.ok) throw new Error(`Foyer refused ${method} ${path}: ${answer.detail}`);
  return answer;
}

/** A real wiki also sends each record when it changes. */
export async function sync(foyer: Foyer, origin: string): Promise<void> {
  const records = [
    ...PEOPLE.map((person) => ({ kind: "user", ...person })),
    { kind: "space", id: "tiny-wiki", name: "Tiny wiki", grants: [{ subject: "everyone", role: "reader" }] },
    ...PAGES.map(({ id, title, author, readers }) => ({
      kind: "page",
      id,
      title,
      author,
      url: `${origin}/pages/${id}`,
      space: "tiny-wiki",
      restrictedTo: readers?.map((reader) => `user:${reader}`) ?? null,
    })),
  ];
  await call(foyer, "POST", "sync", { records });
}

export async function allowOrigin(foyer: Foyer, origin: string): Promise<void> {
  const { embedOrigins } = await call(foyer, "GET", "admin/settings");
  await call(foyer, "PATCH", "admin/settings", { embedOrigins: [...new Set([...embedOrigins, origin])] });
}

export function embedToken(foyer: Foyer, user: string): Promise<{ token: string }> {
  return call(foyer, "POST", "tokens", { user, scope: "embed" });
}
