// For the browser. The session's cookie goes along by itself.
import { PlugportError } from "../../lib/format/errors.ts";
import type { Failure, Job } from "../../lib/format/reports.ts";

const POLL_MS = 250;

export async function callApi<Answer>(method: string, path: string, body?: unknown): Promise<Answer> {
  const sent =
    body === undefined ? {} : { headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  const response = await fetch(`/api/v1${path}`, { method, ...sent });
  const answer: Answer & Failure & { detail: string } = await response.json();
  if (response.ok) return answer;
  const isSignedOut = answer.code === "unauthorized";
  throw new PlugportError(
    answer.code,
    answer.detail,
    isSignedOut ? "Your session has ended: sign in again." : answer.hint,
  );
}

export async function untilEnded(queued: Job, onProgress: (job: Job) => void): Promise<Job> {
  let job = queued;
  while (job.status === "queued" || job.status === "running") {
    onProgress(job);
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    job = await callApi<Job>("GET", `/jobs/${job.id}`);
  }
  if (job.error) throw new PlugportError(job.error.code, job.error.message, job.error.hint);
  return job;
}
