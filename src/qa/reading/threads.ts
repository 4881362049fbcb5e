import { LRUCache } from "lru-cache";
import type { Item } from "../../permissions/item-index.ts";
import type { InOrganisation } from "../../permissions/permissions.ts";
import { notFound } from "../../platform/problem.ts";
import type { Stores } from "../../platform/stores.ts";
import type { Lookups, Stamps } from "../lookups.ts";
import { loadNames } from "../names.ts";
import { pageOfAnswers, type ThreadQuery } from "./answer-paging.ts";
import { createBodies } from "./bodies.ts";
import type { Entry, Order } from "./order.ts";
import type { Orders } from "./orders.ts";
import { createOwnVotes, type Voters, votesOnPage } from "./own-votes.ts";
import { figuresOf, type Reading, type ShownPost, type Thread } from "./thread.ts";

/** The stamps of a question and of its reader. */
export type ReadingStamps = Promise<[Stamps | null, (number | null)?]>;

/** It checks no permission: whoever calls it has opened the item. */
export interface Threads {
  stampsOf: Lookups["stampsOf"];
  stampsFor(org: string, question: string, person?: string): ReadingStamps;
  /** `early` is the result of `stampsFor`, if this request has asked for it already. */
  read(
    organisation: InOrganisation,
    question: Item,
    query: ThreadQuery,
    person?: string,
    early?: ReadingStamps,
  ): Promise<Reading>;
}

/** What all readers of a page share. `numbers` are those of its posts, the question first. */
interface SharedPage {
  thread: Thread;
  numbers: number[];
  stamp: number;
}

interface FirstPage {
  order: Order;
  item: Item;
  access: number;
  shared: Promise<SharedPage>;
}

const MAX_HELD_CHARACTERS = 16_000_000;

const iso = (time: number): string => new Date(time).toISOString();

/** A view of a hot question costs one shared lookup of stamps. All else is kept until a stamp moves. */
export function createThreads(
  stores: Pick<Stores, "db" | "cache">,
  lookups: Lookups,
  orders: Orders,
): Threads {
  const readBodies = createBodies(stores);
  const ownVotes = createOwnVotes(lookups);
  const firstPages = new LRUCache<string, FirstPage>({ maxSize: MAX_HELD_CHARACTERS });

  async function assemble(
    entered: InOrganisation,
    item: Item,
    order: Order,
    query: ThreadQuery,
  ): Promise<SharedPage> {
    const { entries, next } = pageOfAnswers(order, query);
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
    const thread = {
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
    return { thread, numbers: posts.map((entry) => entry[1]), stamp: order.stamp };
  }

  function sharedPage(
    entered: InOrganisation,
    item: Item,
    order: Order,
    query: ThreadQuery,
  ): Promise<SharedPage> {
    if (query.cursor) return assemble(entered, item, order, query);
    const key = `${query.sort}${query.limit}:${entered.org}${item.id}`;
    const { access } = entered.versions;
    const held = firstPages.get(key);
    if (held?.order === order && held.item === item && held.access >= access) return held.shared;

    const page = { order, item, access, shared: assemble(entered, item, order, query) };
    // It keeps its order alive, so that counts too.
    const orderSize = 1000 + 100 * order.answers.length;
    firstPages.set(key, page, { size: orderSize });
    page.shared.then(
      ({ thread }) => {
        const size = thread.answers.reduce(
          (sum, { body }) => sum + body.length,
          thread.body.length + orderSize,
        );
        if (firstPages.peek(key) === page) firstPages.set(key, { ...page }, { size });
      },
      () => firstPages.delete(key),
    );
    return page.shared;
  }

  // Requests whose lookups went together have the same stamps, and so need to find their page only once.
  let latest:
    | {
        stamps: Stamps;
        entered: InOrganisation;
        item: Item;
        query: ThreadQuery;
        page: Promise<SharedPage>;
        voters: Voters;
      }
    | undefined;

  function find(entered: InOrganisation, item: Item, query: ThreadQuery, stamps: Stamps) {
    const isSame =
      latest?.stamps === stamps &&
      latest.item === item &&
      latest.entered.versions === entered.versions &&
      latest.query.sort === query.sort &&
      latest.query.limit === query.limit &&
      latest.query.cursor === query.cursor;
    if (latest && isSame) return latest;
    const page = Promise.resolve(orders.of(entered.org, item.id, stamps)).then((order) =>
      sharedPage(entered, item, order, query),
    );
    latest = { stamps, entered, item, query, page, voters: ownVotes.votersOf(entered.org, item.id) };
    return latest;
  }

  const stampsFor: Threads["stampsFor"] = (org, question, person) =>
    Promise.all([lookups.stampsOf(org, question), person ? lookups.voterStampOf(org, person) : null]);

  return {
    stampsOf: lookups.stampsOf,
    stampsFor,
    async read(entered, item, query, person, early) {
      const { org } = entered;
      const [stamps, voterStamp] = await (early ?? stampsFor(org, item.id, person));
      if (!stamps) throw notFound("question");
      const { page, voters } = find(entered, item, query, stamps);
      const { thread: shared, numbers, stamp } = await page;
      if (!person || !voterStamp) return { shared, own: [] };
      const votes =
        voters.known(person, stamps, voterStamp) ?? (await ownVotes.load(org, item.id, person, voterStamp));
      return { shared, own: votesOnPage(numbers, stamp, votes) };
    },
  };
}
