import { blob, index, integer, primaryKey, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import type {
  Capability,
  Components,
  Dependency,
  Format,
  JsonObject,
  Listing,
  ReleaseStatus,
  Trust,
} from "../lib/format/model.ts";
import type { Failure, IndexReport, Job, PluginSummary, Progress } from "../lib/format/reports.ts";
import type { Source } from "../lib/format/source.ts";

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
  },
  (table) => [
    uniqueIndex("releases_by_version").on(table.pluginId, table.version),
    index("releases_by_content").on(table.contentId),
  ],
);

export type IndexRequest =
  | { kind: "add"; source: Source; name: string | null; trust: Trust | null }
  | { kind: "sync"; name: string };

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
    request: text({ mode: "json" }).$type<IndexRequest>().notNull(),
    progress: text({ mode: "json" }).$type<Progress>(),
    error: text({ mode: "json" }).$type<Failure>(),
    report: text({ mode: "json" }).$type<IndexReport>(),
  },
  (table) => [index("jobs_by_status").on(table.status)],
);
