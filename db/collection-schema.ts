import { index, integer, primaryKey, real, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { JudgedState } from "../lib/format/collections.ts";
import { users } from "./account-schema.ts";
import { releases } from "./schema.ts";

/** They share one set of names with the marketplaces, and their rows are never deleted either. */
export const collections = sqliteTable("collections", {
  id: integer().primaryKey(),
  name: text().notNull(),
  key: text().notNull().unique(),
  removed: integer({ mode: "boolean" }).notNull(),
  waitHours: real().notNull(),
  /** Rises with each change, so that a plan made from an earlier state is not stored. */
  revision: integer().notNull(),
  /** The user whose quota it counts against. */
  payerId: text(),
  changedAt: text().notNull(),
  description: text().notNull(),
});

const ofCollection = {
  collectionId: integer()
    .notNull()
    .references(() => collections.id),
};

const ofRelease = {
  ...ofCollection,
  /** The plugin's name, in lower case. */
  key: text().notNull(),
  releaseId: integer()
    .notNull()
    .references(() => releases.id),
};

export const curators = sqliteTable(
  "curators",
  {
    ...ofCollection,
    userId: text()
      .notNull()
      .references(() => users.id),
  },
  (table) => [primaryKey({ columns: [table.collectionId, table.userId] }), index("curators_by_user").on(table.userId)],
);

/** What a collection lists now. Version, trust, visibility and status are read from the release itself. */
export const collectionEntries = sqliteTable(
  "collection_entries",
  {
    ...ofRelease,
    pinned: integer({ mode: "boolean" }).notNull(),
    /** Nobody asked for it, so it goes when the last entry that needs it does. */
    dependency: integer({ mode: "boolean" }).notNull(),
    /** Its origin's current release when it was last judged, and when to judge it again even if that stays. */
    seenId: integer(),
    judgeAt: integer(),
    /** The release that it has not taken, why not, and when that is old enough. */
    waitingId: integer(),
    waitingState: text().$type<JudgedState>(),
    waitingUntil: text(),
    /** Origins' ids by which other entries may still need it. */
    formerIds: text({ mode: "json" }).$type<string[]>().notNull(),
    /** For each of its moves, the last one first: the release that it left, then those of the entries that went along. */
    history: text({ mode: "json" }).$type<number[][]>().notNull(),
  },
  (table) => [primaryKey({ columns: [table.collectionId, table.key] })],
);

/** The releases, by hash, that a collection takes only if a curator names them. They outlast their entries. */
export const rejections = sqliteTable("rejections", { ...ofCollection, release: text().notNull() }, (table) => [
  primaryKey({ columns: [table.collectionId, table.release] }),
]);

/** All that a collection has ever listed. Rows are only added, so that its version strings keep their meaning too. */
export const collectionReleases = sqliteTable(
  "collection_releases",
  { ...ofRelease, version: text().notNull() },
  (table) => [primaryKey({ columns: [table.collectionId, table.key, table.version] })],
);
