import type { Job } from "../../format/reports.ts";
import { enqueueJob } from "../jobs/enqueue-job.ts";
import type { Context } from "../registry.ts";
import { requireManagedRow } from "./marketplace-row.ts";

export function syncMarketplace(context: Context, name: string): Promise<Job> {
  return enqueueJob(context, async (transaction) => {
    const { row } = await requireManagedRow(context, transaction, name, "publish");
    return [{ kind: "sync", name: row.name }, row.source];
  });
}
