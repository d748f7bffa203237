import { sql } from "drizzle-orm";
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
import type { Audience, EntryReport, EntryUpstream, PluginSummary, RepositoryFacts } from "../lib/format/reports.ts";
import type { RemoteSource, Source } from "../lib/format/source.ts";

// Large columns come last where they can, so that SQLite reaches the small ones without reading past them.

/** Whose word it is. Only the same or a higher one can take it back. */
export type Authority = "submitter" | "owner" | "operator";

export interface Withdrawal {
  reason: string;
  authority: Authority;
}

export type Proof = { checkedAt: string } & ({ by: "github" } | { by: "code"; code: string; commit: string });

/** One row, which a migration makes. */
export const revision = sqliteTable("revision", { value: integer().notNull() });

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
export const marketplaces = sqliteTable(
  "marketplaces",
  {
    id: integer().primaryKey(),
    name: text().notNull(),
    key: text().notNull().unique(),
    /** The source that the name belongs to. Null once the operator has freed it. */
    origin: text(),
    removed: integer({ mode: "boolean" }).notNull(),
    private: integer({ mode: "boolean" }).notNull(),
    /** `operatorTrust`, else what `proof` earns. */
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
    /** The operator's word, which counts in place of any proof. */
    operatorTrust: text().$type<Trust>(),
    /** The user who manages it: whoever last proved control, else whoever submitted it. */
    publisherId: text(),
    proof: text({ mode: "json" }).$type<Proof>(),
    /** Its source is a stranger's input, so it is fetched under the source policy and with no credentials. */
    restricted: integer({ mode: "boolean" }).notNull().default(false),
    /** The user whose storage quota it counts against. */
    payerId: text(),
    /** Who sees what took credentials to fetch. Null leaves it to the registry's mode. */
    audience: text().$type<Audience>(),
    /** With the registry's own secret, it gives the secret of this marketplace's webhook. */
    webhookSalt: text(),
  },
  () => [index("marketplaces_by_origin").on(sql`lower(origin)`)],
);

/** A repository whose marketplace was removed. Adding it again takes the same authority. */
export const bars = sqliteTable("bars", {
  /** Its origin with no folder, in lower case; or its id on GitHub. */
  repository: text().primaryKey(),
  authority: text().$type<Exclude<Authority, "submitter">>().notNull(),
});

/** The GitHub repositories that a marketplace is or points to, each bound to its ids at first sight. */
export const repositories = sqliteTable(
  "repositories",
  {
    marketplaceId: integer()
      .notNull()
      .references(() => marketplaces.id),
    /** `owner/name` as its source spells it, in lower case. */
    key: text().notNull(),
    repositoryId: integer().notNull(),
    ownerId: integer().notNull(),
    checkedAt: integer().notNull(),
    etag: text(),
    /** What GitHub last said. While its ids are not the bound ones, nothing is fetched from there. */
    seen: text({ mode: "json" }).$type<RepositoryFacts>().notNull(),
  },
  (table) => [
    primaryKey({ columns: [table.marketplaceId, table.key] }),
    index("repositories_by_key").on(table.key),
    index("repositories_by_id").on(table.repositoryId),
  ],
);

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
    deprecation: text({ mode: "json" }).$type<Withdrawal>(),
    /** Someone delisted it here, though its marketplace still has an entry for it. */
    delisting: text({ mode: "json" }).$type<Withdrawal>(),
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
    /** Whether it is revoked is in `revocations`. */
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
    yank: text({ mode: "json" }).$type<Withdrawal>(),
  },
  (table) => [
    uniqueIndex("releases_by_version").on(table.pluginId, table.version),
    index("releases_by_content").on(table.contentId),
  ],
);

/** Files that are no longer served, under any version: for one plugin, or with no plugin, for all. */
export const revocations = sqliteTable(
  "revocations",
  {
    id: integer().primaryKey(),
    digest: text().notNull(),
    pluginId: integer().references(() => plugins.id),
    reason: text().notNull(),
    authority: text().$type<Authority>().notNull(),
    at: text().notNull(),
  },
  (table) => [uniqueIndex("revocations_by_digest").on(table.digest, table.pluginId)],
);

/** How often a plugin's files were downloaded on one day, in UTC. */
export const installs = sqliteTable(
  "installs",
  {
    pluginId: integer()
      .notNull()
      .references(() => plugins.id),
    day: text().notNull(),
    count: integer().notNull(),
  },
  (table) => [primaryKey({ columns: [table.pluginId, table.day] })],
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
