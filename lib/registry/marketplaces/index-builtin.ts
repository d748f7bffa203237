import { eq } from "drizzle-orm";
import { jobs } from "../../../db/job-schema.ts";
import { marketplaces } from "../../../db/schema.ts";
import type { Job } from "../../format/reports.ts";
import { ITSELF } from "../access.ts";
import { getJob } from "../jobs/get-job.ts";
import { claimJob } from "../jobs/lease.ts";
import { runJob } from "../jobs/run-job.ts";
import type { Registry } from "../registry.ts";
import { addMarketplace } from "./add-marketplace.ts";
import { syncMarketplace } from "./sync-marketplace.ts";

/** Reads the bundled marketplace now, ahead of any queue. Null if the operator has removed it. */
export async function indexBuiltin(registry: Registry): Promise<Job | null> {
  const context = { registry, viewer: ITSELF };
  const rows = await registry.db.read
    .select({ name: marketplaces.name, source: marketplaces.source, removed: marketplaces.removed })
    .from(marketplaces);
  const listed = rows.find(({ source, removed }) => source.kind === "builtin" && !removed);
  if (rows.length > 0 && !listed) return null;
  const { id } = await (listed
    ? syncMarketplace(context, listed.name)
    : addMarketplace(context, { source: "builtin:" }));
  const claimed = await claimJob(registry.db, eq(jobs.id, id));
  if (claimed) await runJob(registry, claimed, new AbortController().signal);
  return getJob(context, id);
}
