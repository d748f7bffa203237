import { and, count, desc, eq, gt, inArray, notExists, sql, type AnyColumn, type SQL } from "drizzle-orm";
import { alias } from "drizzle-orm/sqlite-core";
import type { Connection } from "../../../db/database.ts";
import { jobs, type DiscoverRequest } from "../../../db/job-schema.ts";
import { marketplaces } from "../../../db/schema.ts";
import { PlugportError } from "../../format/errors.ts";
import type { Discovery, Failure, Job } from "../../format/reports.ts";
import { isOperator, requireScope } from "../access.ts";
import { reportFor } from "../marketplaces/get-marketplaces.ts";
import { findRow } from "../marketplaces/marketplace-row.ts";
import type { Context } from "../registry.ts";

/** Leaves out the request, which may hold a login. */
export const JOB = {
  id: jobs.id,
  source: jobs.source,
  status: jobs.status,
  progress: jobs.progress,
  report: jobs.report,
  error: jobs.error,
};

export interface FailedJob {
  id: number;
  kind: string;
  source: string;
  /** Null if it was never listed. */
  marketplace: string | null;
  actor: string | null;
  at: string;
  error: Failure | null;
}

const MOST_FAILURES_LISTED = 200;

/** For the operator, and for whoever asked for it. */
export async function getJob(context: Context, id: number): Promise<Job> {
  const { registry, viewer } = context;
  const { read } = registry.db;
  requireScope(viewer, "read");
  const mayBeSeen = isOperator(viewer) ? undefined : eq(jobs.actorId, viewer.userId ?? "");
  const [row] = await read
    .select({ job: JOB, request: jobs.request, until: jobs.until })
    .from(jobs)
    .where(and(eq(jobs.id, id), mayBeSeen));
  const { job, request, until = 0 } = row ?? {};
  const report = job?.report && reportFor(context, job.report, await findRow(read, job.report.marketplace));
  if (!job || (job.report && !report))
    throw new PlugportError(
      "job-not-found",
      `There is no job ${id}.`,
      "Finished jobs are kept for an hour. The last report is on the marketplace.",
    );
  if (request?.kind === "discover") return { ...job, discovery: await discoveryOf(read, job, request, until) };
  return { ...job, report: report ?? null };
}

/** The newest first, leaving out those whose source has had a job since, or whose marketplace has been removed. */
export async function listFailedJobs({ registry, viewer }: Context): Promise<FailedJob[]> {
  requireScope(viewer, "admin");
  const { read } = registry.db;
  const later = alias(jobs, "later");
  // A proof that fails, or a dry run, says nothing of a listing.
  const counts = (request: AnyColumn): SQL =>
    sql`${request} ->> 'kind' <> 'verify' and ${request} ->> 'dryRun' is not true`;
  const isSuperseded = and(
    eq(later.origin, jobs.origin),
    gt(later.id, jobs.id),
    counts(later.request),
    inArray(later.status, ["succeeded", "failed"]),
  );
  const { id, source, actor, error, request, until } = jobs;
  const removed = read.select({ name: marketplaces.name }).from(marketplaces).where(eq(marketplaces.removed, true));
  const rows = await read
    .select({ id, source, actor, error, request, until })
    .from(jobs)
    .where(
      and(
        eq(jobs.status, "failed"),
        counts(request),
        sql`(${request} ->> 'kind' in ('add', 'discover') or ${request} ->> 'name' not in ${removed})`,
        notExists(read.select({ id: later.id }).from(later).where(isSuperseded)),
      ),
    )
    .orderBy(desc(id))
    .limit(MOST_FAILURES_LISTED);
  return rows.map(({ request: asked, until: ended, ...row }) => ({
    ...row,
    kind: asked.kind,
    marketplace: asked.kind === "add" || asked.kind === "discover" ? null : asked.name,
    at: new Date(ended).toISOString(),
  }));
}

async function discoveryOf(
  connection: Connection,
  job: Job,
  request: DiscoverRequest,
  until: number,
): Promise<Discovery> {
  const groups = await connection
    .select({ status: jobs.status, count: count() })
    .from(jobs)
    .where(eq(jobs.parentId, job.id))
    .groupBy(jobs.status);
  const total = (status: Job["status"]): number => groups.find((group) => group.status === status)?.count ?? 0;
  return {
    listed: total("succeeded"),
    pending: total("queued") + total("running"),
    failed: total("failed"),
    known: request.known?.length ?? 0,
    unreachable: request.unreachable ?? 0,
    resumesAt: job.status === "queued" && until > Date.now() ? new Date(until).toISOString() : null,
  };
}
