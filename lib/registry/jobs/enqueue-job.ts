import { and, count, desc, eq, gt, inArray, isNull, lt, ne, notInArray, or } from "drizzle-orm";
import type { Connection } from "../../../db/database.ts";
import { jobs, type JobRequest } from "../../../db/job-schema.ts";
import { marketplaces } from "../../../db/schema.ts";
import { PlugportError } from "../../format/errors.ts";
import type { Job } from "../../format/reports.ts";
import { formatSource, sourceOrigin, type Source } from "../../format/source.ts";
import { isOutage } from "../../sources/retry.ts";
import { RETRY_AFTER_MS } from "../indexing/run.ts";
import type { Actor, Context } from "../registry.ts";
import { JOB } from "./get-job.ts";
import { PATIENCE } from "./lease.ts";

/** A source, or the words for what a discovery looks through. */
type Subject = Source | string;

const HOUR_MS = 60 * 60 * 1000;
const FAILURES_KEPT_MS = 7 * 24 * HOUR_MS;
/** Fewer than a worker has places, so that one publisher cannot take them all. */
const MOST_OPEN_JOBS = 2;
const isOpen = inArray(jobs.status, ["queued", "running"]);

/** `prepare` checks the request in the transaction that queues it. */
export async function enqueueJob(
  { registry, viewer }: Context,
  prepare: (transaction: Connection) => Promise<[JobRequest, Subject]>,
): Promise<Job> {
  const job = await registry.db.write(async (transaction) => {
    const queued = await insertJob(transaction, ...(await prepare(transaction)), { actor: viewer });
    const isOwn = and(isOpen, eq(jobs.actorId, viewer.userId ?? ""));
    const [open] =
      viewer.role === "operator" ? [] : await transaction.select({ count: count() }).from(jobs).where(isOwn);
    if (open && open.count > MOST_OPEN_JOBS)
      throw new PlugportError("quota-exceeded", `You have ${MOST_OPEN_JOBS} runs under way.`, "Wait for one to end.");
    await forgetOldJobs(transaction);
    return queued;
  });
  registry.onJobQueued();
  return job;
}

/** An equal request that has not begun is shared. A running one is not: it may have fetched before this request. */
export async function insertJob(
  transaction: Connection,
  request: JobRequest,
  subject: Subject,
  { actor, parentId }: { actor?: Actor; parentId?: number } = {},
): Promise<Job> {
  const [source, origin] =
    typeof subject === "string"
      ? [subject, "discovery"]
      : [formatSource(subject), request.kind === "history" ? historyLane(subject) : sourceOrigin(subject)];
  const actorId = actor?.userId ?? null;
  const waiting = await transaction
    .select({ job: JOB, request: jobs.request, actorId: jobs.actorId })
    .from(jobs)
    .where(and(eq(jobs.status, "queued"), eq(jobs.origin, origin)))
    .orderBy(desc(jobs.id));
  const same = (request.kind === "poll" ? waiting : waiting.slice(0, 1)).find(
    (each) => each.actorId === actorId && JSON.stringify(each.request) === JSON.stringify(request),
  );
  if (same) return same.job;
  // A poll just ahead of a sync would take the news out of its report.
  for (const { job, request: earlier } of waiting)
    if (request.kind === "sync" && earlier.kind === "poll" && earlier.name === request.name)
      await transaction.delete(jobs).where(eq(jobs.id, job.id));
  const patience = PATIENCE[parentId === undefined ? request.kind : "found"];
  // What waits ahead of it in its lane would keep a person's request behind every other poll.
  await transaction
    .update(jobs)
    .set({ patience })
    .where(and(eq(jobs.status, "queued"), eq(jobs.origin, origin), gt(jobs.patience, patience)));
  const values = { origin, source, request, patience, parentId, actorId, actor: actor?.name };
  const [job] = await transaction
    .insert(jobs)
    .values({ ...values, status: "queued", claims: 0, deaths: 0, until: 0 })
    .returning(JOB);
  if (!job) throw new Error("The job was not stored");
  return job;
}

/** Failures are kept longer for the operator's page, and a discovery's jobs for its counts. */
export async function forgetOldJobs(transaction: Connection): Promise<void> {
  const reported = transaction
    .select({ id: marketplaces.jobId })
    .from(marketplaces)
    .where(eq(marketplaces.removed, false));
  const endedBefore = (age: number): ReturnType<typeof lt> => lt(jobs.until, Date.now() - age);
  const isOld = or(
    and(eq(jobs.status, "succeeded"), isNull(jobs.parentId), ne(jobs.origin, "discovery"), endedBefore(HOUR_MS)),
    and(inArray(jobs.status, ["succeeded", "failed"]), endedBefore(FAILURES_KEPT_MS)),
  );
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
