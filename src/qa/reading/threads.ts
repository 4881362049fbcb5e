import { LRUCache } from "lru-cache";
import type { Item } from "../../permissions/item-index.ts";
import type { InOrganisation } from "../../permissions/permissions.ts";
import { notFound } from "../../platform/problem.ts";
import type { Stores } from "../../platform/stores.ts";
import type { Lookups } from "../lookups.ts";
import { loadNames } from "../names.ts";
import { pageOfAnswers, type ThreadQuery } from "./answer-paging.ts";
import { createBodies } from "./bodies.ts";
import type { Entry, Order } from "./order.ts";
import type { Orders } from "./orders.ts";
import { createOwnVotes, type OwnVotes } from "./own-votes.ts";
import { figuresOf, type Reading, type ShownPost, type Thread } from "./thread.ts";

/** It checks no permission: whoever calls it has opened the item. */
export interface Threads {
  stampsOf: Lookups["stampsOf"];
  read(organisation: InOrganisation, question: Item, query: ThreadQuery, person?: string): Promise<Reading>;
}

interface FirstPage {
  order: Order;
  item: Item;
  access: number;
  thread: Promise<Thread>;
}

const MAX_HELD_CHARACTERS = 16_000_000;

const iso = (time: number): string => new Date(time).toISOString();

function votesOnPage(shared: Thread, sharedStamp: number, { byPost, stamp }: OwnVotes): Reading["own"] {
  const own: Reading["own"] = [];
  for (let position = 0; position <= shared.answers.length; position++) {
    const post = position === 0 ? shared : (shared.answers[position - 1] as ShownPost);
    const vote = byPost.get(post.id);
    if (!vote) continue;
    own.push({ position, dir: vote.dir, totals: vote.isCounted && sharedStamp >= stamp ? undefined : vote });
  }
  return own;
}

/** A view of a hot question costs one shared lookup of stamps. All else is kept until a stamp moves. */
export function createThreads(
  stores: Pick<Stores, "db" | "cache">,
  lookups: Lookups,
  orders: Orders,
): Threads {
  const readBodies = createBodies(stores);
  const readOwnVotes = createOwnVotes(lookups);
  const firstPages = new LRUCache<string, FirstPage>({ maxSize: MAX_HELD_CHARACTERS });

  async function assemble(
    entered: InOrganisation,
    item: Item,
    order: Order,
    query: ThreadQuery,
  ): Promise<Thread> {
    const { entries, next } = pageOfAnswers(order.answers, query);
    const posts = [order.question, ...entries];
    const authors = posts.map((entry) => entry[7]);
    const [bodies, nameOf] = await Promise.all([
      readBodies(entered.org, posts),
      loadNames(stores.db, entered, authors),
    ]);
    const show = ([id, , up, down, createdAt, editedAt, revision, author]: Entry): ShownPost => ({
      id,
      body: bodies.get(id)?.text ?? "",
      author: nameOf(author),
      revision,
      createdAt: iso(createdAt),
      editedAt: editedAt === null ? null : iso(editedAt),
      ...figuresOf(up, down, 0),
    });
    const { acceptedAnswer, closed } = order.state;
    return {
      ...show(order.question),
      title: item.title,
      url: item.url,
      space: item.space,
      topics: item.topics,
      acceptedAnswer,
      closed: closed && { ...closed, at: iso(closed.at) },
      answerCount: order.answers.length,
      answers: entries.map(show),
      next,
    };
  }

  function sharedThread(
    entered: InOrganisation,
    item: Item,
    order: Order,
    query: ThreadQuery,
  ): Promise<Thread> {
    if (query.cursor) return assemble(entered, item, order, query);
    const key = `${query.sort}${query.limit}:${entered.org}${item.id}`;
    const { access } = entered.versions;
    const held = firstPages.get(key);
    if (held?.order === order && held.item === item && held.access >= access) return held.thread;

    const page = { order, item, access, thread: assemble(entered, item, order, query) };
    // It keeps its order alive, so that counts too.
    const orderSize = 1000 + 100 * order.answers.length;
    firstPages.set(key, page, { size: orderSize });
    page.thread.then(
      (thread) => {
        const size = thread.answers.reduce(
          (sum, { body }) => sum + body.length,
          thread.body.length + orderSize,
        );
        if (firstPages.peek(key) === page) firstPages.set(key, { ...page }, { size });
      },
      () => firstPages.delete(key),
    );
    return page.thread;
  }

  return {
    stampsOf: lookups.stampsOf,
    async read(entered, item, query, person) {
      const { org } = entered;
      const [stamps, voterStamp] = await Promise.all([
        lookups.stampsOf(org, item.id),
        person && lookups.voterStampOf(org, person),
      ]);
      if (!stamps) throw notFound("question");
      const order = await orders.of(org, item.id, stamps);
      const shared = await sharedThread(entered, item, order, query);
      if (!person || !voterStamp) return { shared, own: [] };
      return {
        shared,
        own: votesOnPage(shared, order.stamp, await readOwnVotes([org, item.id, person], stamps, voterStamp)),
      };
    },
  };
}
