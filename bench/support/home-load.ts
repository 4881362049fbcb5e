import assert from "node:assert";
import { client, type Org } from "../../test/support/client.ts";
import { inParallel, whileRepeating } from "./background.ts";
import { type Load, type LoadRequest, runWrk } from "./wrk.ts";

export interface HomeLoad {
  requests: LoadRequest[];
  run(): Promise<Load>;
}

/** Gives each person a real token and a first visit. Under load, answers are sampled: each must be full and not degraded. */
export async function prepareHomeLoad(
  url: string,
  org: Org,
  people: string[],
  query = "",
): Promise<HomeLoad> {
  const requests: LoadRequest[] = [];
  await inParallel(64, people.entries(), async ([index, user]) => {
    const { token } = await org.post("/tokens", { user });
    requests[index] = { path: `/api/v1/home${query}`, secret: token };
    while ((await client(url, token).get(`/home${query}`)).degraded.length > 0);
  });

  async function checkAnswer(turn: number): Promise<void> {
    const { items, degraded } = await client(url, requests[(turn * 37) % requests.length]?.secret).get(
      `/home${query}`,
    );
    assert.deepEqual({ items: items.length, degraded }, { items: 20, degraded: [] });
  }

  return { requests, run: () => whileRepeating(2, checkAnswer, () => runWrk(url, requests)) };
}
