import { hash } from "node:crypto";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { Context } from "hono";
import { LRUCache } from "lru-cache";
import { MINUTE, SECOND } from "../../platform/clock.ts";
import { coalesce } from "../../platform/coalesce.ts";
import { batchedLookup } from "../../platform/database/batched-lookup.ts";
import { unavailable } from "../../platform/problem.ts";
import type { Qa } from "../../qa/qa.ts";

/** All that a question's page depends on. Every write to a question moves its stamps, its deletion too. */
interface State {
  access: number;
  contentStamp: number;
  stamp: number;
}

const STATES = {
  name: "public-page-states",
  text: `
    select n, question.*, (select version from versions where org = wanted.org and scope = 'access') as access
    from unnest((select $1::text[]), (select $2::text[])) with ordinality as wanted (org, id, n), lateral (
      select stamp, content_stamp as "contentStamp" from questions where org = wanted.org and id = wanted.id limit 1
    ) as question`,
};

interface Copy {
  bytes: Uint8Array<ArrayBuffer>;
  headers: Record<string, string>;
}

interface Page extends State {
  builtAt: number;
  etag: string;
  plain: Copy;
  gzipped: Copy;
}

/** Checks the permission and draws the page, with versions read after it is called. Nothing if it is not public. */
type DrawPage = () => Promise<Response | undefined>;

interface Slot {
  org: string;
  question: string;
  page?: Page | undefined;
  isBuilding: boolean;
  build(state: State): Promise<Page | undefined>;
}

export interface PublicPages {
  /** Answers a signed-out request if its address has been opened and is still public, and else passes it on. */
  serve(context: Context, otherwise: (context: Context) => Promise<Response>): Promise<Response>;
  /** Starts to keep the page at the request's address. */
  open(context: Context, org: string, question: string, draw: DrawPage): Promise<Response | undefined>;
}

export const PAGE_EXPIRES_MS = MINUTE;
/** Votes alone rebuild a page no more often than this. */
export const SCORES_EXPIRE_MS = 3 * SECOND;
const MAX_HELD_BYTES = 64 * 1024 * 1024;

const compress = promisify(gzip);
const ACCEPTS_GZIP = /\bgzip(?!\s*;\s*q=0(?:\.0*)?\s*(?:,|$))/i;

async function keep(response: Response, state: State, builtAt: number): Promise<Page> {
  const bytes = new Uint8Array(await response.arrayBuffer());
  const etag = `W/"${hash("sha256", bytes, "base64url").slice(0, 22)}"`;
  // `no-cache` has browsers and proxies ask each time, so that closing a space holds for their copies too.
  const shared = {
    ...Object.fromEntries(response.headers),
    etag,
    "cache-control": "no-cache",
    vary: "cookie, accept-encoding",
  };
  const copyOf = (bytes: Copy["bytes"], more = {}): Copy => ({
    bytes,
    headers: { "content-length": String(bytes.length), ...shared, ...more },
  });
  const gzipped = copyOf(new Uint8Array(await compress(bytes)), { "content-encoding": "gzip" });
  return { ...state, builtAt, etag, plain: copyOf(bytes), gzipped };
}

function send(page: Page, { req }: Context): Response {
  if (req.header("if-none-match")?.includes(page.etag.slice(2))) {
    const {
      etag,
      vary,
      "cache-control": caching,
    } = page.plain.headers as Record<"etag" | "vary" | "cache-control", string>;
    return new Response(null, { status: 304, headers: { etag, vary, "cache-control": caching } });
  }
  const { bytes, headers } = ACCEPTS_GZIP.test(req.header("accept-encoding") ?? "")
    ? page.gzipped
    : page.plain;
  return new Response(bytes, { headers });
}

/** Whole pages for signed-out readers, as bytes in this process. A request costs one shared lookup. */
export function createPublicPages(qa: Pick<Qa, "runPrepared" | "clock" | "orders">): PublicPages {
  const readState = batchedLookup<[string, string], State>(qa, STATES);
  const slots = new LRUCache<string, Slot>({ maxSize: MAX_HELD_BYTES });

  const isRight = (page: Page | undefined, state: State): page is Page =>
    !!page && page.access >= state.access && page.contentStamp >= state.contentStamp;

  const isFresh = (page: Page, { stamp }: State): boolean =>
    qa.clock() - page.builtAt < (page.stamp < stamp ? SCORES_EXPIRE_MS : PAGE_EXPIRES_MS);

  function createSlot(url: string, org: string, question: string, draw: DrawPage): Slot {
    const build = coalesce(async (states: State[]) => {
      const state = states.reduce((a, b) => (b.access > a.access || b.stamp > a.stamp ? b : a));
      try {
        if (isRight(slot.page, state) && isFresh(slot.page, state)) return slot.page;
        // The order's scores lag while another process rebuilds it, and then so do the page's.
        const { stamp } = await qa.orders.of(org, question, state);
        const response = await draw();
        slot.page = response && (await keep(response, { ...state, stamp }, qa.clock()));
        // The cache would keep the old size of a value that is set again.
        slots.delete(url);
        if (slot.page) slots.set(url, slot, { size: 2 * slot.page.plain.bytes.length + url.length });
        return slot.page;
      } finally {
        slot.isBuilding = false;
      }
    });
    const slot: Slot = { org, question, isBuilding: false, build };
    slots.set(url, slot, { size: 1000 + url.length });
    return slot;
  }

  const refuse = (error: unknown): never => {
    throw unavailable("database", error);
  };

  async function respond(slot: Slot, context: Context): Promise<Response | undefined> {
    const state = await readState(slot.org, slot.question).catch(refuse);
    if (!state) return void slots.delete(context.req.url);
    const { page } = slot;
    if (isRight(page, state) && (slot.isBuilding || isFresh(page, state))) return send(page, context);
    slot.isBuilding = true;
    const built = await slot.build(state);
    return built && send(built, context);
  }

  return {
    async serve(context, otherwise) {
      const slot = slots.get(context.req.url);
      return (slot && (await respond(slot, context))) ?? otherwise(context);
    },
    open(context, org, question, draw) {
      const { url } = context.req;
      return respond(slots.get(url) ?? createSlot(url, org, question, draw), context);
    },
  };
}
