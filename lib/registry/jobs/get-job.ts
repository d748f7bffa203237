import { eq } from "drizzle-orm";
import { jobs } from "../../../db/schema.ts";
import { PlugportError } from "../../format/errors.ts";
import type { Job } from "../../format/reports.ts";
import { requireOperator } from "../access.ts";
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

export async function getJob({ registry, viewer }: Context, id: number): Promise<Job> {
  requireOperator(viewer);
  const [job] = await registry.db.read.select(JOB).from(jobs).where(eq(jobs.id, id));
  if (!job)
    throw new PlugportError(
      "job-not-found",
      `There is no job ${id}.`,
      "Finished jobs are kept for an hour. The last report is on the marketplace.",
    );
  return job;
}
