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
/** Hundreds of entries can share a host, and each would wait out its own timeouts. */
const SILENCES_TO_GIVE_UP = 12;

/** Tries again, at growing intervals, after a failure that may pass. A host that stays silent is given up for the run. */
export function createRetry(signal: AbortSignal): Retry {
  const silences = new Map<string, RemoteError[]>();

  async function once<T>(host: string, action: () => Promise<T>): Promise<T> {
    const earlier = silences.get(host)?.[SILENCES_TO_GIVE_UP - 1];
    if (earlier) throw new RemoteError(`${host} has stopped answering`, "other");
    try {
      const result = await action();
      silences.delete(host);
      return result;
    } catch (error) {
      if (error instanceof RemoteError && error.reason === "silent")
        silences.set(host, [...(silences.get(host) ?? []), error]);
      else if (error instanceof RemoteError) silences.delete(host);
      throw error;
    }
  }

  return (host, action) =>
    pRetry(() => once(host, action), {
      retries: RETRIES,
      minTimeout: FIRST_WAIT_MS,
      factor: 3,
      randomize: true,
      signal,
      shouldRetry: ({ error }) => error instanceof RemoteError && ["busy", "silent"].includes(error.reason),
    });
}
