import { integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import { blobs } from "./schema.ts";

/** What a pack needs of a file besides its stored bytes. */
export const gitBlobs = sqliteTable("git_blobs", {
  hash: text()
    .primaryKey()
    .references(() => blobs.hash),
  id: text().notNull(),
  adler: integer().notNull(),
});

/** Written when a release is first served, and never again, so that no upgrade can move a commit that clients pin. */
export const feedCommits = sqliteTable("feed_commits", {
  /** As `marketplace/name@version`. */
  release: text().primaryKey(),
  commit: text().notNull(),
  /** Its `FileChanges`, as JSON. Every collection that lists the release shares them. */
  changesHash: text()
    .notNull()
    .references(() => blobs.hash),
  changesSize: integer().notNull(),
});
