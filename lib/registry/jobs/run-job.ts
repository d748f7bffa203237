import { eq } from "drizzle-orm";
import { marketplaces } from "../../../db/schema.ts";
import { errorMessage, isPlugportError, PlugportError } from "../../format/errors.ts";
import type { Failure, Progress } from "../../format/reports.ts";
import { addEarlierVersions } from "../history/add-earlier-versions.ts";
import { findTarget, indexMarketplace } from "../indexing/index-marketplace.ts";
import type { Run } from "../indexing/run.ts";
import type { Registry } from "../registry.ts";
import { LEASE_MS, LeaseLost, updateJob, type ClaimedJob } from "./lease.ts";

const BEAT_MS = 200;
const MOST_DEATHS = 3;

/** Runs a claimed job to its end. If `stopping` fires first, the job goes back to the queue. */
export async function runJob(registry: Registry, job: ClaimedJob, stopping: AbortSignal): Promise<void> {
  const { db } = registry;
  const lease = new AbortController();
  const signal = AbortSignal.any([stopping, lease.signal]);
  let progress: Progress = { step: "fetching", done: 0, total: 0 };
  let written: { progress?: Progress; at: number } = { at: 0 };
  const heartbeat = setInterval(() => {
    if (written.progress === progress && Date.now() - written.at < LEASE_MS / 5) return;
    written = { progress, at: Date.now() };
    db.write((transaction) => updateJob(transaction, job, { progress, until: Date.now() + LEASE_MS })).catch(
      (error: unknown) => lease.abort(error),
    );
  }, BEAT_MS);

  try {
    if (job.deaths >= MOST_DEATHS) {
      throw new PlugportError(
        "indexer-died",
        `The indexer died ${job.deaths} times on this source.`,
        "Check the server's memory and log, then try again.",
      );
    }
    const { request } = job;
    const run: Run = {
      jobId: job.id,
      signal,
      onProgress: (next) => void (progress = next),
      finish: (transaction, report) =>
        updateJob(transaction, job, { status: "succeeded", report, progress: null, until: Date.now() }),
    };
    await (request.kind === "history"
      ? addEarlierVersions(registry, request.name, run)
      : indexMarketplace(registry, request, run));
  } catch (error) {
    const settled = stopping.aborted
      ? db.write((transaction) => updateJob(transaction, job, { status: "queued", progress: null }))
      : recordFailure(registry, job, error);
    await settled.catch((cause: unknown) => {
      if (!(cause instanceof LeaseLost)) throw cause;
    });
  } finally {
    clearInterval(heartbeat);
  }
}

async function recordFailure({ db }: Registry, job: ClaimedJob, cause: unknown): Promise<void> {
  if (cause instanceof LeaseLost) return;
  if (!isPlugportError(cause)) console.error(cause);
  const error: Failure = isPlugportError(cause)
    ? { code: cause.code, message: cause.message, hint: cause.hint }
    : {
        code: "internal-error",
        message: `Indexing failed: ${errorMessage(cause)}`,
        hint: "See the server's log, then try again.",
      };
  await db.write(async (transaction) => {
    await updateJob(transaction, job, { status: "failed", error, progress: null, until: Date.now() });
    const row = job.request.kind === "history" ? undefined : await findTarget(transaction, job.request);
    if (row?.origin !== job.origin) return;
    await transaction
      .update(marketplaces)
      .set({ lastAttemptAt: new Date().toISOString(), error: error.message })
      .where(eq(marketplaces.id, row.id));
  });
}
