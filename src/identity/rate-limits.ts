import { RateLimiterMemory, type RateLimiterRes } from "rate-limiter-flexible";
import { Problem } from "../platform/problem.ts";

const WINDOW_SECONDS = 10;
const PER_WINDOW = { reads: 1000, writes: 200 };

export type LimitRate = (org: string, person: string, method: string) => Promise<unknown>;

/** Counts per process: a shared counter would add a round trip to every request, and fail with the cache. */
export function createRateLimit(): LimitRate {
  const limiterOf = (kind: keyof typeof PER_WINDOW) => {
    const limiter = new RateLimiterMemory({
      points: PER_WINDOW[kind],
      duration: WINDOW_SECONDS,
      keyPrefix: "",
    });
    const refuse = ({ msBeforeNext }: RateLimiterRes): never => {
      throw new Problem(429, `A person may make ${PER_WINDOW[kind]} ${kind} in ${WINDOW_SECONDS} seconds.`, {
        retryAfterSeconds: Math.ceil(msBeforeNext / 1000) || 1,
      });
    };
    return (key: string) => limiter.consume(key).catch(refuse);
  };
  const limitReads = limiterOf("reads");
  const limitWrites = limiterOf("writes");
  return (org, person, method) =>
    (method === "GET" || method === "HEAD" ? limitReads : limitWrites)(org + person);
}
