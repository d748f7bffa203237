import { rm } from "node:fs/promises";
import { join } from "node:path";
import { eq } from "drizzle-orm";
import type { JobRequest } from "../../../db/job-schema.ts";
import { marketplaces } from "../../../db/schema.ts";
import { isPlugportError, PlugportError } from "../../format/errors.ts";
import type { Failure, Progress } from "../../format/reports.ts";
import { Postponed } from "../../sources/github/client.ts";
import { ITSELF } from "../access.ts";
import { runDiscovery } from "../github/discover.ts";
import { addEarlierVersions } from "../history/add-earlier-versions.ts";
import { indexMarketplace } from "../indexing/index-marketplace.ts";
import type { Run } from "../indexing/run.ts";
import { findTarget } from "../marketplaces/marketplace-row.ts";
import { runVerification } from "../ownership/verify-marketplace.ts";
import type { Registry } from "../registry.ts";
import { LEASE_MS, LeaseLost, updateJob, type ClaimedJob } from "./lease.ts";

const BEAT_MS = 200;
const MOST_DEATHS = 3;

/** Runs a claimed job to its end. If `stopping` fires first, the job goes back to the queue. */
export async function runJob(registry: Registry, job: ClaimedJob, stopping: AbortSignal): Promise<void> {
  const { db } = registry;
  const scratchFolder = join(registry.cacheFolder, `job-${job.id}`);
  const lease = new AbortController();
  const signal = AbortSignal.any([stopping, lease.signal]);
  let progress: Progress = { step: "fetching", done: 0, total: 0 };
  let written: { progress?: Progress; at: number } = { at: 0 };
  const heartbeat = setInterval(() => {
    if (written.progress === progress && Date.now() - written.at < LEASE_MS / 5) return;
    written = { progress, at: Date.now() };
    db.note((transaction) => updateJob(transaction, job, { progress, until: Date.now() + LEASE_MS })).catch(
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
    await perform(registry, job.request, {
      jobId: job.id,
      actor: { userId: job.actorId, name: job.actor ?? ITSELF.name },
      scratchFolder,
      signal,
      onProgress: (next) => void (progress = next),
      keep: (transaction, request) => updateJob(transaction, job, { request }),
      finish: (transaction, report) =>
        updateJob(transaction, job, { status: "succeeded", report, progress: null, until: Date.now() }),
    });
  } catch (error) {
    const until = error instanceof Postponed && job.request.kind === "discover" ? error.until : 0;
    const settled =
      stopping.aborted || until > 0
        ? db.note((transaction) => updateJob(transaction, job, { status: "queued", progress: null, until }))
        : recordFailure(registry, job, error);
    await settled.catch((cause: unknown) => {
      if (!(cause instanceof LeaseLost)) throw cause;
    });
  } finally {
    clearInterval(heartbeat);
    await rm(scratchFolder, { recursive: true, force: true, maxRetries: 3 });
  }
}

function perform(registry: Registry, request: JobRequest, run: Run): Promise<void> {
  if (request.kind === "history") return addEarlierVersions(registry, request.name, run);
  if (request.kind === "verify") return runVerification(registry, request.name, run);
  if (request.kind === "discover") return runDiscovery(registry, request, run);
  return indexMarketplace(registry, request, run);
}

async function recordFailure({ db }: Registry, job: ClaimedJob, cause: unknown): Promise<void> {
  if (cause instanceof LeaseLost) return;
  if (!isPlugportError(cause)) console.error(cause);
  const error: Failure = isPlugportError(cause)
    ? { code: cause.code, message: cause.message, hint: cause.hint }
    : {
        code: "internal-error",
        // The cause can quote a path on this machine.
        message: "Indexing failed.",
        hint: "See the server's log, then try again.",
      };
  await db.note(async (transaction) => {
    const { request } = job;
    // A failure is kept for days, and a login must not be.
    const kept = request.kind === "add" &&
      request.source.kind === "git" && { request: { ...request, source: { ...request.source, login: null } } };
    const { origin } = await updateJob(transaction, job, {
      status: "failed",
      error,
      progress: null,
      until: Date.now(),
      ...kept,
    });
    if (request.kind === "history" || request.kind === "verify" || request.kind === "discover") return;
    if (request.kind === "add" && (request.restricted || request.dryRun)) return;
    const row = await findTarget(transaction, request);
    if (row?.origin !== origin) return;
    await transaction
      .update(marketplaces)
      .set({ lastAttemptAt: new Date().toISOString(), error: error.message })
      .where(eq(marketplaces.id, row.id));
  });
}
