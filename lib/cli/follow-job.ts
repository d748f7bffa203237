import { setTimeout as sleep } from "node:timers/promises";
import { PlugportError } from "../format/errors.ts";
import type { IndexReport, Job } from "../format/reports.ts";
import { revealControls } from "../format/text.ts";
import type { RegistryClient } from "../sources/registry-client.ts";
import { clearProgress, showProgress } from "./progress.ts";

const STEPS = {
  fetching: "Fetching",
  reading: "Reading the plugins of",
  following: "Fetching the entries of",
  publishing: "Publishing",
};
const QUICKEST_POLL_MS = 10;
const SLOWEST_POLL_MS = 250;
const LOG_EVERY_MS = 2000;

/** Waits for an index run, showing its progress on standard error: in place at a terminal, else now and then. */
export async function followJob(client: RegistryClient, queued: Job, quiet: boolean): Promise<IndexReport> {
  const { stderr } = process;
  const started = Date.now();
  let logged = started;
  let job = queued;
  try {
    while (!job.report && !job.error) {
      if (!quiet && stderr.isTTY) showProgress(progressOf(job));
      else if (!quiet && Date.now() - logged > LOG_EVERY_MS) {
        logged = Date.now();
        stderr.write(`${progressOf(job)}\n`);
      }
      await sleep(Math.min(QUICKEST_POLL_MS + (Date.now() - started) / 20, SLOWEST_POLL_MS));
      job = await client.call<Job>("GET", `/jobs/${job.id}`);
    }
  } finally {
    clearProgress();
  }
  if (job.report) return job.report;
  throw new PlugportError(job.error?.code ?? "", job.error?.message ?? "", job.error?.hint ?? "");
}

function progressOf({ status, progress, source }: Job): string {
  const count = progress?.total ? `[${progress.done}/${progress.total}] ` : "";
  return revealControls(
    `${count}${status === "queued" ? "Waiting to index" : STEPS[progress?.step ?? "fetching"]} ${source}`,
  );
}
