import type { Registry } from "../registry.ts";
import { claimJob } from "./lease.ts";
import { runJob } from "./run-job.ts";

export interface Worker {
  wake(): void;
  /** Hands unfinished jobs back to the queue. */
  stop(): Promise<void>;
}

const LOOK_EVERY_MS = 1000;
/** More than one, so that a slow git server holds up nobody else. */
const JOBS_AT_ONCE = 4;

export function startWorker(registry: Registry): Worker {
  const stopping = new AbortController();
  const running = new Map<number, Promise<void>>();
  let claiming = Promise.resolve();

  async function fill(): Promise<void> {
    while (running.size < JOBS_AT_ONCE && !stopping.signal.aborted) {
      // A large plugin can keep this process too busy to renew its own lease in time.
      const job = await claimJob(registry.db, (id) => !running.has(id));
      if (!job) return;
      const run = runJob(registry, job, stopping.signal)
        .catch(console.error)
        .finally(() => {
          running.delete(job.id);
          wake();
        });
      running.set(job.id, run);
    }
  }

  function wake(): void {
    claiming = claiming.then(fill).catch(console.error);
  }

  const timer = setInterval(wake, LOOK_EVERY_MS).unref();
  wake();
  return {
    wake,
    async stop() {
      clearInterval(timer);
      stopping.abort();
      await claiming;
      await Promise.all(running.values());
    },
  };
}
