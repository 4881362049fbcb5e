import { randomBytes } from "node:crypto";
import type { Ingest } from "../ingest/ingest.ts";
import type { Clock } from "../platform/clock.ts";
import type { Log } from "../platform/log.ts";
import type { Stores } from "../platform/stores.ts";
import { type BallotBox, createBallotBox } from "./ballot-box.ts";
import { createLookups, type Lookups } from "./lookups.ts";
import { createOrders, type Orders } from "./reading/orders.ts";
import { createThreads, type Threads } from "./reading/threads.ts";

interface Services extends Pick<Stores, "db" | "runPrepared" | "cache"> {
  clock: Clock;
  log: Log;
  ingest: Ingest;
}

/** The first argument of every function of the Q&A: the stores, and the batches and caches of this process. */
export interface Qa extends Services, Lookups {
  castBallot: BallotBox;
  orders: Orders;
  threads: Threads;
  /** Later ids sort later, which orders the posts of one millisecond. */
  newId(): string;
}

export function createQa(services: Services): Qa {
  const lookups = createLookups(services);
  const orders = createOrders(services);
  return {
    ...services,
    ...lookups,
    castBallot: createBallotBox(services),
    orders,
    threads: createThreads(services, lookups, orders),
    newId: () => services.ingest.stamp().toString(36).padStart(11, "0") + randomBytes(4).toString("hex"),
  };
}
