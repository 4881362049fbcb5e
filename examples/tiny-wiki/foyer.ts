import { type FoyerClient, orThrow, type SyncRecord } from "foyer/client";
import { PAGES, PEOPLE } from "./content.ts";

function* records(origin: string): Generator<SyncRecord> {
  const space = "tiny-wiki";
  yield { kind: "space", id: space, name: "Tiny wiki", grants: [{ subject: "everyone", role: "reader" }] };
  for (const person of PEOPLE) yield { kind: "user", ...person };
  for (const { id, title, author, readers } of PAGES) {
    const restrictedTo = readers?.map((reader) => `user:${reader}`) ?? null;
    yield { kind: "page", id, title, author, space, restrictedTo, url: `${origin}/pages/${id}` };
  }
}

/** A real wiki also sends each record when it changes, and calls `fullSync` every night. */
export async function sync(foyer: FoyerClient, origin: string): Promise<void> {
  await orThrow(foyer.POST("/sync", { body: { records: [...records(origin)] } }));
}

export async function allowOrigin(foyer: FoyerClient, origin: string): Promise<void> {
  const { embedOrigins } = await orThrow(foyer.GET("/admin/settings"));
  await orThrow(
    foyer.PATCH("/admin/settings", { body: { embedOrigins: [...new Set([...embedOrigins, origin])] } }),
  );
}

export function embedToken(foyer: FoyerClient, user: string): Promise<{ token: string }> {
  return orThrow(foyer.POST("/tokens", { body: { user, scope: "embed" } }));
}
