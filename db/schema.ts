import { blob, index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type {
  Capability,
  Components,
  Dependency,
  Finding,
  Format,
  HostSupport,
  JsonObject,
  Listing,
  ReleaseStatus,
  Trust,
} from "../lib/format/model.ts";
import type {
  EntryReport,
  EntryUpstream,
  Failure,
  IndexReport,
  Job,
  PluginSummary,
  Progress,
} from "../lib/format/reports.ts";
import type { RemoteSource, Source } from "../lib/format/source.ts";

// Large columns come last in each table, so that SQLite reaches the small ones without reading past them.

/** File contents, once per hash, compressed. */
export const blobs = sqliteTable("blobs", {
  hash: text().primaryKey(),
  deflated: blob({ mode: "buffer" }).notNull(),
});

/** The files that make up each digest. */
export const files = sqliteTable(
  "files",
  {
    digest: text().notNull(),
    path: text().notNull(),
    hash: text()
      .notNull()
      .references(() => blobs.hash),
    executable: integer({ mode: "boolean" }).notNull(),
    size: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.digest, table.path] })],
);

/** What the reader found under one release hash and name. Nobody can see a row until a release points to it. */
export const contents = sqliteTable(
  "contents",
  {
    id: integer().primaryKey(),
    hash: text().notNull(),
    name: text().notNull(),
    readerRevision: integer().notNull(),
    digest: text().notNull(),
    format: text().$type<Format>().notNull(),
    declaredVersion: text(),
    readme: text(),
    runs: text({ mode: "json" }).$type<PluginSummary["runs"]>().notNull(),
    dependencies: text({ mode: "json" }).$type<Dependency[]>().notNull(),
    entry: text({ mode: "json" }).$type<JsonObject>().notNull(),
    capabilities: text({ mode: "json" }).$type<Capability[]>().notNull(),
    components: text({ mode: "json" }).$type<Components>().notNull(),
    tokens: integer().notNull().default(0),
    hosts: text({ mode: "json" }).$type<HostSupport[]>().notNull().default([]),
    findings: text({ mode: "json" }).$type<Finding[]>().notNull().default([]),
  },
  (table) => [uniqueIndex("contents_by_hash").on(table.hash, table.name), index("contents_by_digest").on(table.digest)],
);

/** Rows are never deleted: a removed marketplace keeps its name and its version strings. */
export const marketplaces = sqliteTable("marketplaces", {
  id: integer().primaryKey(),
  name: text().notNull(),
  key: text().notNull().unique(),
  /** The source that the name belongs to. Null once the operator has freed it. */
  origin: text(),
  removed: integer({ mode: "boolean" }).notNull(),
  private: integer({ mode: "boolean" }).notNull(),
  grantedTrust: text().$type<Trust>().notNull(),
  claimedTrust: text().$type<Trust>(),
  commit: text(),
  readerRevision: integer().notNull(),
  /** The last run that succeeded, which holds the report. */
  jobId: integer().notNull(),
  lastAttemptAt: text().notNull(),
  lastSuccessAt: text().notNull(),
  error: text(),
  source: text({ mode: "json" }).$type<Source>().notNull(),
  owner: text(),
  description: text().notNull(),
});

export const plugins = sqliteTable(
  "plugins",
  {
    id: integer().primaryKey(),
    marketplaceId: integer()
      .notNull()
      .references(() => marketplaces.id),
    name: text().notNull(),
    key: text().notNull(),
    /** Null once the marketplace no longer lists the plugin. */
    currentReleaseId: integer(),
    /** The marketplace file that holds its entry. */
    listedIn: text().notNull(),
    /** The hash of its entry's `source`, by which an entry is known when its name is broken. */
    listedFrom: text().notNull(),
    delistedAt: text(),
    /** The plugin that this name now means. Its own releases stay, so that what locks name is still there. */
    renamedToId: integer(),
    upstream: text({ mode: "json" }).$type<EntryUpstream>(),
    /** How far its earlier versions have been looked for: in its marketplace, and in an upstream that it follows. */
    walkedCommit: text(),
    walkedPin: text(),
  },
  (table) => [
    uniqueIndex("plugins_by_marketplace").on(table.marketplaceId, table.key),
    index("plugins_by_name").on(table.key),
  ],
);

/** Rows are only ever added, and `version` and `contentId` never change. */
export const releases = sqliteTable(
  "releases",
  {
    id: integer().primaryKey(),
    pluginId: integer()
      .notNull()
      .references(() => plugins.id),
    contentId: integer()
      .notNull()
      .references(() => contents.id),
    version: text().notNull(),
    status: text().$type<ReleaseStatus>().notNull(),
    credentialed: integer({ mode: "boolean" }).notNull(),
    /** Made by an earlier holder of the marketplace's name: its version stays taken, but it is not served. */
    retired: integer({ mode: "boolean" }).notNull(),
    commit: text(),
    source: text(),
    createdAt: text().notNull(),
    /** As it was when the release was last current. */
    listing: text({ mode: "json" }).$type<Listing>().notNull(),
    /** Found in history, and never seen listed. Its `createdAt` is then the commit's own word. */
    historical: integer({ mode: "boolean" }).notNull().default(false),
  },
  (table) => [
    uniqueIndex("releases_by_version").on(table.pluginId, table.version),
    index("releases_by_content").on(table.contentId),
  ],
);

/** The little that must be remembered of a plugin between storing its content and publishing it. */
export interface StagedPlugin {
  name: string;
  release: string;
  declaredVersion: string | null;
  listing: Listing;
  folder: string;
  searchText: Record<"name" | "keywords" | "description" | "components", string>;
  /** Where it was fetched from. */
  origin: { credentialed: boolean; commit: string | null; source: string | null };
}

export interface StagedOutcome extends Pick<EntryReport, "status" | "diagnostics" | "private"> {
  plugin: StagedPlugin | null;
}

/** What the last run made of each entry that points elsewhere, so that an unchanged pin is not fetched again. */
export const remoteEntries = sqliteTable(
  "remote_entries",
  {
    marketplaceId: integer()
      .notNull()
      .references(() => marketplaces.id),
    key: text().notNull(),
    /** Null when it could not be resolved or fetched. */
    pin: text({ mode: "json" }).$type<{ id: string; follows: boolean; credentialed: boolean | null }>(),
    /** Covers the entry, its pin, and how it was read. */
    fingerprint: text().notNull(),
    /** Where the entry then stood in its file. */
    line: integer().notNull(),
    triedAt: integer().notNull(),
    source: text({ mode: "json" }).$type<RemoteSource>().notNull(),
    entry: text({ mode: "json" }).$type<JsonObject>().notNull(),
    outcome: text({ mode: "json" }).$type<StagedOutcome>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.marketplaceId, table.key] })],
);

export type IndexRequest =
  | { kind: "add"; source: Source; name: string | null; trust: Trust | null }
  | { kind: "sync" | "poll"; name: string };

export type JobRequest = IndexRequest | { kind: "history"; name: string };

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
    /** In milliseconds since the epoch: when the lease ends, or when the job finished. */
    until: integer().notNull(),
    request: text({ mode: "json" }).$type<JobRequest>().notNull(),
    progress: text({ mode: "json" }).$type<Progress>(),
    error: text({ mode: "json" }).$type<Failure>(),
    report: text({ mode: "json" }).$type<IndexReport>(),
  },
  (table) => [index("jobs_by_status").on(table.status)],
);
