import pRetry from "p-retry";

/** A failure on the way to a server, or its refusal. */
export class RemoteError extends Error {
  constructor(
    message: string,
    /** `busy` and `silent` may pass; `silent` means that the server gave no answer at all. */
    readonly reason: "busy" | "silent" | "denied" | "absent" | "other",
  ) {
    super(message);
  }
}

export type Retry = <T>(host: string, action: () => Promise<T>) => Promise<T>;

const RETRIES = 3;
const FIRST_WAIT_MS = 100;
/** A call that has already taken this long, as by timing out, is not made again. */
const GIVE_UP_MS = 30_000;
/** Hundreds of entries can share a host, and each would wait out its own timeouts. */
const SILENT_CALLS_TO_GIVE_UP = 3;

export const OUTAGE_HINT = "Check that the server is up, then try again.";

/** Whether a reported failure is one that a later try may not meet. */
export function isOutage({ code, hint }: { code: string; hint: string }): boolean {
  return hint === OUTAGE_HINT || code === "github-rate-limited";
}

export function mayPass(error: unknown): boolean {
  return error instanceof RemoteError && (error.reason === "busy" || error.reason === "silent");
}

/** Tries again, at growing intervals, after a failure that may pass. A host that stays silent is given up for the run. */
export function createRetry(signal: AbortSignal): Retry {
  const silentCalls = new Map<string, number>();
  return async (host, action) => {
    if ((silentCalls.get(host) ?? 0) >= SILENT_CALLS_TO_GIVE_UP)
      throw new RemoteError("its server has stopped answering", "silent");
    try {
      const backOff = {
        retries: RETRIES,
        minTimeout: FIRST_WAIT_MS,
        factor: 3,
        randomize: true,
        maxRetryTime: GIVE_UP_MS,
      };
      const result = await pRetry(() => action(), { ...backOff, signal, shouldRetry: ({ error }) => mayPass(error) });
      silentCalls.delete(host);
      return result;
    } catch (error) {
      const isSilent = error instanceof RemoteError && error.reason === "silent";
      silentCalls.set(host, isSilent ? (silentCalls.get(host) ?? 0) + 1 : 0);
      throw error;
    }
  };
}
