import { and, lte, notInArray, type SQL } from "drizzle-orm";
import { jobs } from "../../../db/job-schema.ts";
import { followOrigins } from "../collections/follow-origins.ts";
import type { Registry } from "../registry.ts";
import { claimJob, PATIENCE } from "./lease.ts";
import { queuePolls } from "./queue-polls.ts";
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
  const running = new Map<number, { patience: number; run: Promise<void> }>();
  let claiming = Promise.resolve();
  let following = Promise.resolve();
  let isFollowingQueued = false;

  /** One place is always left for a person's request, and history takes one at most. */
  function withRoom(): SQL | undefined {
    const isWalking = [...running.values()].some(({ patience }) => patience === PATIENCE.history);
    const most = running.size < JOBS_AT_ONCE - 1 ? (isWalking ? PATIENCE.found : PATIENCE.history) : PATIENCE.add;
    // A large plugin can keep this process too busy to renew its own lease in time.
    return and(lte(jobs.patience, most), notInArray(jobs.id, [...running.keys()]));
  }

  async function fill(): Promise<void> {
    while (running.size < JOBS_AT_ONCE && !stopping.signal.aborted) {
      const job = await claimJob(registry.db, withRoom());
      if (!job) return;
      const run = runJob(registry, job, stopping.signal)
        .catch(console.error)
        .finally(() => {
          running.delete(job.id);
          wake();
        });
      running.set(job.id, { patience: job.patience, run });
    }
  }

  function look(): void {
    claiming = claiming.then(() => queuePolls(registry)).catch(console.error);
    wake();
  }

  function wake(): void {
    claiming = claiming.then(fill).catch(console.error);
    if (isFollowingQueued) return;
    isFollowingQueued = true;
    following = following.then(follow).catch(console.error);
  }

  /** Apart from the jobs, so that neither waits for the other. */
  async function follow(): Promise<void> {
    isFollowingQueued = false;
    if (!stopping.signal.aborted) await followOrigins(registry, stopping.signal);
  }

  const timer = setInterval(look, LOOK_EVERY_MS).unref();
  wake();
  return {
    wake,
    async stop() {
      clearInterval(timer);
      stopping.abort();
      await Promise.all([claiming, following]);
      await Promise.all(Array.from(running.values(), ({ run }) => run));
    },
  };
}
