import type { Connection } from "../../../db/database.ts";
import type { JobRequest } from "../../../db/job-schema.ts";
import type { IndexReport, Progress } from "../../format/reports.ts";
import type { Actor } from "../registry.ts";

/** How long polls leave a failed fetch alone. One that fails for good would otherwise make every poll a whole run. */
export const RETRY_AFTER_MS = 15 * 60 * 1000;

/** A job, as the work that it does sees it. */
export interface Run {
  jobId: number;
  actor: Actor;
  /** It is deleted when the job ends. */
  scratchFolder: string;
  signal: AbortSignal;
  onProgress(progress: Progress): void;
  /** Stores what is left of the request, for whoever takes the job next. */
  keep(transaction: Connection, request: JobRequest): Promise<unknown>;
  /** Called inside the transaction that makes the run visible; throwing undoes it. */
  finish(transaction: Connection, report: IndexReport | null): Promise<unknown>;
}
