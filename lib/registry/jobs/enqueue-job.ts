import { and, desc, eq, inArray, lt, notInArray } from "drizzle-orm";
import type { Connection } from "../../../db/database.ts";
import { jobs, marketplaces, type JobRequest } from "../../../db/schema.ts";
import type { Job } from "../../format/reports.ts";
import { formatSource, sourceOrigin, type Source } from "../../format/source.ts";
import { isOutage } from "../../sources/retry.ts";
import { RETRY_AFTER_MS } from "../indexing/run.ts";
import type { Registry } from "../registry.ts";
import { JOB } from "./get-job.ts";

const FINISHED_KEPT_MS = 60 * 60 * 1000;

export async function enqueueJob(registry: Registry, request: JobRequest, source: Source): Promise<Job> {
  const job = await registry.db.write(async (transaction) => {
    await forgetOldJobs(transaction);
    return insertJob(transaction, request, source);
  });
  registry.onJobQueued();
  return job;
}

/** An equal request that has not begun is shared. A running one is not: it may have fetched before this request. */
export async function insertJob(transaction: Connection, request: JobRequest, source: Source): Promise<Job> {
  const origin = request.kind === "history" ? historyLane(source) : sourceOrigin(source);
  const [last] = await transaction
    .select({ job: JOB, request: jobs.request })
    .from(jobs)
    .where(and(eq(jobs.status, "queued"), eq(jobs.origin, origin)))
    .orderBy(desc(jobs.id))
    .limit(1);
  if (last && JSON.stringify(last.request) === JSON.stringify(request)) return last.job;
  // A poll would keep a person's request waiting behind every other poll.
  if (last?.request.kind === "poll" && request.kind !== "poll")
    await transaction.delete(jobs).where(eq(jobs.id, last.job.id));
  const values = {
    status: "queued",
    origin,
    source: formatSource(source),
    request,
    claims: 0,
    deaths: 0,
    until: 0,
  } as const;
  const [job] = await transaction.insert(jobs).values(values).returning(JOB);
  if (!job) throw new Error("The job was not stored");
  return job;
}

export async function forgetOldJobs(transaction: Connection): Promise<void> {
  const reported = transaction
    .select({ id: marketplaces.jobId })
    .from(marketplaces)
    .where(eq(marketplaces.removed, false));
  const isOld = and(inArray(jobs.status, ["succeeded", "failed"]), lt(jobs.until, Date.now() - FINISHED_KEPT_MS));
  await transaction.delete(jobs).where(and(isOld, notInArray(jobs.id, reported)));
}

/** Whether the last walk through this source's history met an outage, long enough ago. */
export async function hasWalkToRetry(connection: Connection, source: Source): Promise<boolean> {
  const [last] = await connection
    .select({ error: jobs.error, until: jobs.until })
    .from(jobs)
    .where(eq(jobs.origin, historyLane(source)))
    .orderBy(desc(jobs.id))
    .limit(1);
  return last?.error ? isOutage(last.error) && Date.now() - last.until > RETRY_AFTER_MS : false;
}

/** A walk has a lane of its own, so that no sync waits for it. */
function historyLane(source: Source): string {
  return `history of ${sourceOrigin(source)}`;
}
