import { setTimeout as sleep } from "node:timers/promises";
import { PlugportError } from "../format/errors.ts";
import { progressOf } from "../format/job-wording.ts";
import type { IndexReport, Job } from "../format/reports.ts";
import { revealControls } from "../format/text.ts";
import { notARegistry, type RegistryClient } from "../sources/registry-client.ts";
import { clearProgress, showProgress } from "./progress.ts";

const QUICKEST_POLL_MS = 10;
const SLOWEST_POLL_MS = 250;
const LOG_EVERY_MS = 2000;

export async function followJob(client: RegistryClient, queued: Job, quiet: boolean): Promise<IndexReport> {
  const { report } = await watchJob(client, queued, quiet);
  if (report) return report;
  throw notARegistry(client.url, "its job ended with no report");
}

/** Waits for a job, showing its progress on standard error: in place at a terminal, else now and then. */
export async function watchJob(
  client: RegistryClient,
  queued: Job,
  quiet: boolean,
  describe = progressOf,
): Promise<Job> {
  const { stderr } = process;
  const started = Date.now();
  let logged = { at: started, line: "" };
  let job = queued;
  try {
    while (job.status === "queued" || job.status === "running" || job.discovery?.pending) {
      const line = revealControls(describe(job));
      if (!quiet && stderr.isTTY) showProgress(line);
      else if (!quiet && Date.now() - logged.at > LOG_EVERY_MS && line !== logged.line) {
        logged = { at: Date.now(), line };
        stderr.write(`${line}\n`);
      }
      await sleep(Math.min(QUICKEST_POLL_MS + (Date.now() - started) / 20, SLOWEST_POLL_MS));
      job = await client.call<Job>("GET", `/jobs/${job.id}`);
    }
  } finally {
    clearProgress();
  }
  if (job.error) throw new PlugportError(job.error.code, job.error.message, job.error.hint);
  return job;
}
