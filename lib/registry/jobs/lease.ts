import { and, eq, inArray } from "drizzle-orm";
import type { Connection, Database } from "../../../db/database.ts";
import { jobs } from "../../../db/schema.ts";

export type ClaimedJob = Pick<typeof jobs.$inferSelect, "id" | "claims" | "deaths" | "origin" | "request">;

export const LEASE_MS = 10_000;

const PATIENCE: Record<ClaimedJob["request"]["kind"], number> = { add: 0, sync: 0, poll: 1, history: 2 };

/** Another worker has taken the job over, so this one must leave it alone. */
export class LeaseLost extends Error {}

/** Takes the most urgent job whose origin no other job is ahead on, or takes over one whose worker has died. */
export async function claimJob(
  db: Database,
  wants: (job: ClaimedJob) => boolean = () => true,
): Promise<ClaimedJob | undefined> {
  // An idle worker looks often, and should not take the write lock to find nothing.
  if (!(await nextJob(db.read, wants))) return undefined;
  return db.write(async (transaction) => {
    const job = await nextJob(transaction, wants);
    if (!job) return undefined;
    const counts = { claims: job.claims + 1, deaths: job.deaths + Number(job.status === "running") };
    await transaction
      .update(jobs)
      .set({ ...counts, status: "running", until: Date.now() + LEASE_MS })
      .where(eq(jobs.id, job.id));
    return { ...job, ...counts };
  });
}

/** Changes a job's row, or throws if the job is no longer this worker's. */
export async function updateJob(
  transaction: Connection,
  job: ClaimedJob,
  values: Partial<typeof jobs.$inferInsert>,
): Promise<void> {
  const updated = await transaction
    .update(jobs)
    .set(values)
    .where(and(eq(jobs.id, job.id), eq(jobs.claims, job.claims), eq(jobs.status, "running")))
    .returning({ id: jobs.id });
  if (updated.length === 0) throw new LeaseLost();
}

async function nextJob(
  connection: Connection,
  wants: (job: ClaimedJob) => boolean,
): Promise<(ClaimedJob & { status: string }) | undefined> {
  const { id, claims, deaths, request, status, origin, until } = jobs;
  const open = await connection
    .select({ id, claims, deaths, request, status, origin, until })
    .from(jobs)
    .where(inArray(status, ["queued", "running"]))
    .orderBy(id);
  const origins = new Set<string>();
  const ready = open.filter((job) => {
    const isFirst = !origins.has(job.origin);
    origins.add(job.origin);
    return isFirst && (job.status === "queued" || job.until < Date.now()) && wants(job);
  });
  return ready.toSorted((a, b) => PATIENCE[a.request.kind] - PATIENCE[b.request.kind])[0];
}
