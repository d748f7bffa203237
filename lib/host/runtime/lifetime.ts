import { createProcesses, type Processes } from "./processes.ts";

/** All that one plugin has under way, so that withdrawing it leaves nothing behind. */
export interface Lifetime {
  readonly signal: AbortSignal;
  readonly processes: Processes;
  /** Rejects when the time is up or the plugin is withdrawn. Code in this process cannot be stopped, only left behind. */
  within<T>(seconds: number | null, work: () => T | Promise<T>): Promise<T>;
  /** These run last to first, before its processes are ended. */
  onEnd(cleanUp: () => unknown): void;
  end(onFailure: (error: unknown) => void): Promise<void>;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;
const CLEAN_UP_SECONDS = 5;
const WITHDRAWN = "its plugin was stopped";

export function timerMs(seconds: number): number {
  return Math.min(seconds * 1000, LONGEST_TIMER_MS);
}

export function createLifetime(): Lifetime {
  // Most plugins are only text, and never need either.
  let stop: AbortController | undefined;
  let processes: Processes | undefined;
  const waiting = new Set<(error: Error) => void>();
  const cleanUps: (() => unknown)[] = [];
  let isOver = false;

  async function within<T>(seconds: number | null, work: () => T | Promise<T>): Promise<T> {
    if (isOver) throw new Error(WITHDRAWN);
    const result = work();
    if (!(result instanceof Promise)) return result;
    return new Promise<T>((resolve, reject) => {
      const timer =
        seconds === null
          ? undefined
          : setTimeout(() => fail(new Error(`it timed out after ${seconds} s`)), timerMs(seconds));
      const forget = (): void => (clearTimeout(timer), void waiting.delete(fail));
      const fail = (error: unknown): void => (forget(), reject(error));
      waiting.add(fail);
      result.then((value) => (forget(), resolve(value)), fail);
    });
  }

  return {
    get signal() {
      return (stop ??= new AbortController()).signal;
    },
    get processes() {
      return (processes ??= createProcesses(() => isOver));
    },
    within,
    // A plugin that has outlasted its time to start may get this far after all.
    onEnd: (cleanUp) =>
      void (isOver
        ? Promise.resolve()
            .then(cleanUp)
            .catch(() => {})
        : cleanUps.push(cleanUp)),
    async end(onFailure) {
      for (const fail of waiting) fail(new Error(WITHDRAWN));
      stop?.abort();
      for (let cleanUp = cleanUps.pop(); cleanUp; cleanUp = cleanUps.pop())
        await within(CLEAN_UP_SECONDS, cleanUp).catch(onFailure);
      isOver = true;
      await processes?.endAll();
    },
  };
}
