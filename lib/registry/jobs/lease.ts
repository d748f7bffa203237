import { and, eq, inArray, lt, notExists, type SQL } from "drizzle-orm";
import { alias } from "drizzle-orm/sqlite-core";
import type { Connection, Database } from "../../../db/database.ts";
import { jobs } from "../../../db/job-schema.ts";

export type ClaimedJob = Pick<
  typeof jobs.$inferSelect,
  "id" | "claims" | "deaths" | "request" | "patience" | "actor" | "actorId"
>;

export const LEASE_MS = 10_000;

/** What a person waits for comes first. `found` is an `add` that a discovery queued. */
export const PATIENCE = { add: 0, sync: 0, verify: 0, poll: 1, discover: 1, found: 2, history: 3 } as const;

/** Another worker has taken the job over, so this one must leave it alone. */
export class LeaseLost extends Error {}

/** Takes the most urgent job whose origin no other job is ahead on, or takes over one whose worker has died. */
export async function claimJob(db: Database, wants?: SQL): Promise<ClaimedJob | undefined> {
  // An idle worker looks often, and should not take the write lock to find nothing.
  if (!(await nextJob(db.read, wants))) return undefined;
  return db.note(async (transaction) => {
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
): Promise<{ origin: string }> {
  const [updated] = await transaction
    .update(jobs)
    .set(values)
    .where(and(eq(jobs.id, job.id), eq(jobs.claims, job.claims), eq(jobs.status, "running")))
    .returning({ origin: jobs.origin });
  if (!updated) throw new LeaseLost();
  return updated;
}

async function nextJob(connection: Connection, wants?: SQL): Promise<(ClaimedJob & { status: string }) | undefined> {
  const { id, claims, deaths, request, patience, actor, actorId, status, origin, until } = jobs;
  const earlier = alias(jobs, "earlier");
  const isAhead = and(eq(earlier.origin, origin), lt(earlier.id, id), inArray(earlier.status, ["queued", "running"]));
  const isFirst = notExists(connection.select({ id: earlier.id }).from(earlier).where(isAhead));
  const [job] = await connection
    .select({ id, claims, deaths, request, patience, actor, actorId, status })
    .from(jobs)
    .where(and(inArray(status, ["queued", "running"]), lt(until, Date.now()), wants, isFirst))
    .orderBy(patience, id)
    .limit(1);
  return job;
}
