import { and, desc, eq, inArray, lt, notInArray } from "drizzle-orm";
import { jobs, marketplaces, type IndexRequest } from "../../../db/schema.ts";
import type { Job } from "../../format/reports.ts";
import { formatSource, sourceOrigin, type Source } from "../../format/source.ts";
import type { Registry } from "../registry.ts";
import { JOB } from "./get-job.ts";

const FINISHED_KEPT_MS = 60 * 60 * 1000;

/** An equal request that has not begun is shared. A running one is not: it may have fetched before this request. */
export async function enqueueJob(registry: Registry, request: IndexRequest, source: Source): Promise<Job> {
  const origin = sourceOrigin(source);
  const job = await registry.db.write(async (transaction) => {
    const reported = transaction
      .select({ id: marketplaces.jobId })
      .from(marketplaces)
      .where(eq(marketplaces.removed, false));
    await transaction
      .delete(jobs)
      .where(
        and(
          inArray(jobs.status, ["succeeded", "failed"]),
          lt(jobs.until, Date.now() - FINISHED_KEPT_MS),
          notInArray(jobs.id, reported),
        ),
      );

    const [last] = await transaction
      .select({ job: JOB, request: jobs.request })
      .from(jobs)
      .where(and(eq(jobs.status, "queued"), eq(jobs.origin, origin)))
      .orderBy(desc(jobs.id))
      .limit(1);
    if (last && JSON.stringify(last.request) === JSON.stringify(request)) return last.job;
    const values = {
      status: "queued",
      origin,
      source: formatSource(source),
      request,
      claims: 0,
      deaths: 0,
      until: 0,
    } as const;
    return (await transaction.insert(jobs).values(values).returning(JOB))[0];
  });
  if (!job) throw new Error("The job was not stored");
  registry.onJobQueued();
  return job;
}
