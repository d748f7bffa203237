import { index, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { Trust } from "../lib/format/model.ts";
import type { DiscoveryStep, Failure, IndexReport, Job, Progress } from "../lib/format/reports.ts";
import type { Source } from "../lib/format/source.ts";

export interface AddRequest {
  kind: "add";
  source: Source;
  name: string | null;
  trust: Trust | null;
  /** A publisher gave the source, or a search found it. */
  restricted?: boolean;
  /** It only reports, and stores nothing. */
  dryRun?: boolean;
  /** From a discovery, for when the name in its file cannot be had. */
  otherName?: string;
}

export type IndexRequest = AddRequest | { kind: "sync" | "poll"; name: string };

export interface DiscoverRequest {
  kind: "discover";
  /** What is left to do, so that the job can go on after a rate limit or a restart. */
  steps: DiscoveryStep[];
  restricted: boolean;
  /** The repositories that were passed over. */
  known?: string[];
  unreachable?: number;
  /** How many tries in a row GitHub has failed. */
  outages?: number;
}

export type JobRequest =
  | IndexRequest
  | DiscoverRequest
  | { kind: "history"; name: string }
  | { kind: "verify"; name: string };

export const jobs = sqliteTable(
  "jobs",
  {
    id: integer().primaryKey({ autoIncrement: true }),
    status: text().$type<Job["status"]>().notNull(),
    /** One origin is indexed by one job at a time. */
    origin: text().notNull(),
    source: text().notNull(),
    /** Rises with each claim, so that a worker that lost its lease can write nothing. */
    claims: integer().notNull(),
    /** How many workers vanished while running it. */
    deaths: integer().notNull(),
    /** In milliseconds since the epoch: when it may begin, when the lease ends, or when it finished. */
    until: integer().notNull(),
    request: text({ mode: "json" }).$type<JobRequest>().notNull(),
    progress: text({ mode: "json" }).$type<Progress>(),
    error: text({ mode: "json" }).$type<Failure>(),
    report: text({ mode: "json" }).$type<IndexReport>(),
    /** Lower goes first. */
    patience: integer().notNull().default(0),
    /** Who asked, for the audit log. The id is null for the operator's token, and both are for the registry itself. */
    actor: text(),
    actorId: text(),
    /** The discovery that queued it. */
    parentId: integer(),
  },
  (table) => [
    index("jobs_by_status").on(table.status, table.patience),
    index("jobs_by_origin").on(table.origin),
    index("jobs_by_parent").on(table.parentId),
  ],
);

/** The ids of the webhooks that have been acted on. */
export const deliveries = sqliteTable("deliveries", { id: text().primaryKey(), at: integer().notNull() }, (table) => [
  index("deliveries_by_time").on(table.at),
]);
