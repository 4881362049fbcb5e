import { randomUUID } from "node:crypto";
import { chunksOf } from "../../src/platform/collections.ts";
import { ROOT_KEY } from "./environment.ts";

/** Calls the API with one set of credentials. `send` returns any answer; the other methods insist on success. */
export function client(url: string, secret?: string, moreHeaders: Record<string, string> = {}) {
  async function send(method: string, path: string, body?: unknown) {
    const response = await fetch(`${url}/api/v1${path}`, {
      method,
      headers: {
        "content-type": "application/json",
        ...(secret && { authorization: `Bearer ${secret}` }),
        ...moreHeaders,
      },
      body: body === undefined || typeof body === "string" ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = response.headers.get("content-type")?.includes("json");
    return { status: response.status, headers: response.headers, body: isJson ? JSON.parse(text) : text };
  }

  const succeed = (method: string) => async (path: string, body?: unknown) => {
    const answer = await send(method, path, body);
    if (answer.status >= 300)
      throw new Error(`${method} ${path}: ${answer.status} ${JSON.stringify(answer.body)}`);
    return answer.body;
  };

  const get = succeed("GET");
  return {
    send,
    get,
    post: succeed("POST"),
    put: succeed("PUT"),
    patch: succeed("PATCH"),
    delete: succeed("DELETE"),
    /** The ids on the home page. */
    home: async (query = ""): Promise<string[]> => idsOf(await get(`/home?${query}`)),
    /** The items of every page of a list. */
    async all(path: string) {
      const items = [];
      for (let cursor: string | null = ""; cursor !== null;) {
        const page = await get(
          `${path}${path.includes("?") ? "&" : "?"}limit=100${cursor && `&cursor=${cursor}`}`,
        );
        items.push(...page.items);
        cursor = page.next && encodeURIComponent(page.next);
      }
      return items;
    },
  };
}

export const idsOf = (list: { items: { id: string }[] }) => list.items.map(({ id }) => id);

/** The wiki's back end of an existing organisation. */
export function backEnd(url: string, id: string, apiKey: string) {
  const api = client(url, apiKey);
  return {
    ...api,
    id,
    apiKey,
    as: (person: string) => client(url, apiKey, { "foyer-user": encodeURIComponent(person) }),
    withToken: async (user: string, scope?: string) =>
      client(url, (await api.post("/tokens", { user, scope })).token),
    async sync(...records: (object | object[])[]) {
      for (const chunk of chunksOf(records.flat(), 5000)) await api.post("/sync", { records: chunk });
    },
    async report(...events: (object | object[])[]) {
      for (const chunk of chunksOf(events.flat(), 5000)) await api.post("/events", { events: chunk });
    },
    refresh: () => api.post("/admin/refresh"),
    /** The shared list, once everything is counted. */
    async trending(): Promise<{ id: string; score: number }[]> {
      await api.post("/admin/refresh");
      return (await api.get("/admin/trending")).items;
    },
  };
}

export async function newOrganisation(url: string, id: string = randomUUID()) {
  const { apiKey } = await client(url, ROOT_KEY).post("/orgs", { id, name: "Acme" });
  return backEnd(url, id, apiKey);
}

export type Org = ReturnType<typeof backEnd>;
