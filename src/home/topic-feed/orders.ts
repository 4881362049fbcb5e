import { LRUCache } from "lru-cache";
import type { AsPerson, Resident } from "../../permissions/permissions.ts";
import { MINUTE } from "../../platform/clock.ts";
import type { Patience } from "../../platform/deadline.ts";
import type { Log } from "../../platform/log.ts";
import type { MarkSet } from "../marks.ts";
import { type LearningServices, learnFromOpened } from "../opened-lately.ts";
import { type Edition, RANKING, unlessLate } from "../signals.ts";
import { learnInterests, NO_INTERESTS } from "./interests.ts";
import { Order } from "./order.ts";
import { listsAcross, type TopicLists } from "./topic-lists.ts";

export const ORDER_KEPT_FOR = 5 * MINUTE;
/** Per organisation. */
const MAX_HELD_CANDIDATES = 5_000_000;
const MAX_UNANSWERED = 100;
/** With more, so many of the shared lists would be made for this person alone that one query of their own is cheaper. */
export const MANY_TOPICS = 30;

interface Held {
  order: Order;
  /** It was made without the person's interests, and so is made again at the next chance. */
  isPartial: boolean;
  renewing?: Promise<unknown>;
}

export type Orders = (
  caller: AsPerson,
  followed: MarkSet | undefined,
  edition: Edition,
  patience: Patience,
) => Order | Promise<Order>;

interface Services extends LearningServices {
  topicLists: TopicLists;
  log: Log;
}

/** Keeps each recent caller's order. When only time has passed, the kept one is served while the next is made. */
export function createOrders(services: Services): Orders {
  const { db, topicLists, clock, log } = services;
  const heldByResident = new WeakMap<Resident, { sweptAt: number; byPerson: LRUCache<string, Held> }>();
  const interestsOf = learnFromOpened(services, "question:", (...learning) =>
    learnInterests(db, ...learning),
  );

  return (caller, followed, edition, patience) => {
    const { org, resident, viewer } = caller;
    const callers = heldByResident.getOrInsertComputed(resident, () => ({
      sweptAt: edition.at,
      byPerson: new LRUCache<string, Held>({
        maxSize: MAX_HELD_CANDIDATES,
        sizeCalculation: ({ order }) => order.leading.length + 200,
        ttl: ORDER_KEPT_FOR,
      }),
    }));
    const { byPerson } = callers;
    // An order keeps the lists of its edition in memory. A timer to drop it would keep an evicted organisation too.
    if (callers.sweptAt !== edition.at) {
      callers.sweptAt = edition.at;
      byPerson.purgeStale();
    }
    const held = byPerson.get(viewer.person.id);
    const follows = followed?.version ?? 0;
    const earlier = held?.order.sources.follows === follows ? held.order : undefined;
    if (earlier?.sources.edition === edition && !held?.isPartial) return earlier;

    async function learn(patience?: Patience) {
      const interests = await unlessLate(interestsOf(caller, edition), patience);
      const lists = await Promise.all(
        (interests?.expertise ?? []).map((topic) => topicLists(org, edition, topic)),
      );
      const unanswered = lists
        .flatMap((list) => list.filter(({ answers }) => answers === 0))
        .sort((a, b) => b.score - a.score)
        .slice(0, MAX_UNANSWERED);
      return { learnt: interests, unanswered };
    }

    async function renew(patience?: Patience): Promise<Order> {
      const topics = [...(followed ?? [])];
      const [lists, { learnt, unanswered }] = await Promise.all([
        topics.length > MANY_TOPICS
          ? listsAcross(db, caller, edition, topics)
          : Promise.all(
              (topics.length > 0 ? topics : [undefined]).map((topic) => topicLists(org, edition, topic)),
            ),
        learn(patience),
      ]);
      const interests = learnt ?? NO_INTERESTS;
      const now = clock();
      const kept = earlier && !held?.isPartial && now - earlier.since < ORDER_KEPT_FOR ? earlier : undefined;
      const order = new Order(
        { edition, follows, followsTopics: topics.length > 0, lists, interests, unanswered },
        now,
        kept,
      );
      byPerson.set(viewer.person.id, { order, isPartial: !learnt });
      return order;
    }

    const last = earlier?.sources.edition;
    if (!held || last?.refresh !== edition.refresh || edition.at - last.at > MINUTE) return renew(patience);
    if (held.isPartial) patience.giveUp(RANKING);
    held.renewing ??= renew().catch((err) => {
      log.warn({ err }, "renewing a topic feed failed");
    });
    return held.order;
  };
}
