import { and, eq, inArray, isNotNull, lt, notInArray } from "drizzle-orm";
import { jobs } from "../../../db/job-schema.ts";
import { marketplaces } from "../../../db/schema.ts";
import type { Registry } from "../registry.ts";
import { forgetOldJobs, insertJob } from "./enqueue-job.ts";

/** However long a source has been failing, it is tried at least this many intervals apart. */
const MOST_INTERVALS = 12;

/**
 * Queues a poll for each marketplace that is due. A folder outside git is left out: it has no commits to say when an
 * edit is finished, and a half-saved state would take a version for ever.
 */
export async function queuePolls({ db, pollSeconds }: Registry): Promise<void> {
  if (pollSeconds === 0) return;
  const [now, interval] = [Date.now(), pollSeconds * 1000];
  const { name, source, origin, lastAttemptAt, lastSuccessAt, removed, commit } = marketplaces;
  const busy = db.read
    .select({ origin: jobs.origin })
    .from(jobs)
    .where(inArray(jobs.status, ["queued", "running"]));
  const isIdle = and(eq(removed, false), isNotNull(commit), notInArray(origin, busy));
  const rows = await db.read
    .select({ name, source, lastAttemptAt, lastSuccessAt })
    .from(marketplaces)
    .where(and(isIdle, lt(lastAttemptAt, new Date(now - interval).toISOString())));
  // Waiting as long as it has been failing doubles the wait each time.
  const due = rows.filter((row) => {
    const [attempted, succeeded] = [Date.parse(row.lastAttemptAt), Date.parse(row.lastSuccessAt)];
    return now - attempted >= Math.min(attempted - succeeded, MOST_INTERVALS * interval);
  });
  if (due.length === 0) return;
  await db.note(async (transaction) => {
    await forgetOldJobs(transaction);
    for (const row of due) await insertJob(transaction, { kind: "poll", name: row.name }, row.source);
  });
}
