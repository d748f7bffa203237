import type { RateLimiterRes } from "rate-limiter-flexible";
// Its main file loads a driver for every store.
import RateLimiterMemory from "rate-limiter-flexible/lib/RateLimiterMemory.js";
import { PlugportError } from "../format/errors.ts";
import { plural } from "../format/text.ts";

/** How many requests, in how many seconds. */
export const RATES = {
  write: [60, 60],
  /** Each makes the registry fetch from somewhere. */
  run: [60, 3600],
  signIn: [20, 60],
  /** For one email address from one client, so that a stranger cannot lock its user out; then from wherever. */
  password: [10, 300],
  passwordAnywhere: [100, 300],
  signUp: [20, 3600],
  webhook: [600, 60],
  /** For each marketplace whose publisher signs them. */
  push: [120, 3600],
} as const;

export type Rate = keyof typeof RATES;
export type Limiter = (rate: Rate, who: string) => Promise<void>;

export class TooFast extends PlugportError {
  constructor(readonly seconds: number) {
    const wait = seconds > 90 ? plural(Math.ceil(seconds / 60), "minute") : plural(seconds, "second");
    super("rate-limited", "That is too many requests.", `Try again in ${wait}.`);
  }
}

/** The counts are in memory, so that a refusal stores nothing. */
export function createLimiter(): Limiter {
  const limiters = new Map(
    Object.entries(RATES).map(([rate, [points, duration]]) => [rate, new RateLimiterMemory({ points, duration })]),
  );
  return async (rate, who) => {
    await limiters
      .get(rate)
      ?.consume(who)
      .catch(({ msBeforeNext }: RateLimiterRes) => {
        throw new TooFast(Math.ceil(msBeforeNext / 1000));
      });
  };
}
