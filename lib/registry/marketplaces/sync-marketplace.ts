import type { Job } from "../../format/reports.ts";
import { requireOperator } from "../access.ts";
import { enqueueJob } from "../jobs/enqueue-job.ts";
import type { Context } from "../registry.ts";
import { requireListedRow } from "./marketplace-row.ts";

export async function syncMarketplace({ registry, viewer }: Context, name: string): Promise<Job> {
  requireOperator(viewer);
  const row = await requireListedRow(registry.db.read, name);
  return enqueueJob(registry, { kind: "sync", name: row.name }, row.source);
}
