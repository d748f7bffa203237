import { asc, desc, eq, sql, type SQL } from "drizzle-orm";
import { alias, type SelectedFields, type SQLiteSelect } from "drizzle-orm/sqlite-core";
import type { Connection } from "../../../db/database.ts";
import { contents, marketplaces, plugins, releases } from "../../../db/schema.ts";

export const isCurrent: SQL = sql`(${plugins.currentReleaseId} = ${releases.id} and ${plugins.delisting} is null)`;

/** What was found in history comes after all that was ever listed. */
export const NEWEST_FIRST: SQL[] = [asc(releases.historical), desc(releases.createdAt), desc(releases.id)];

/** For a join from a former name to the plugin that it now means. */
export const successors = alias(plugins, "successors");

type Joined = Record<"releases" | "plugins" | "marketplaces" | "contents", "not-null">;

/** Releases, each with its plugin, marketplace and content. */
export function selectReleases<Fields extends SelectedFields>(
  connection: Connection,
  fields: Fields,
): SQLiteSelect<"releases", "sync", unknown, Fields, "partial", Joined> {
  const query = connection
    .select(fields as SelectedFields)
    .from(releases)
    .innerJoin(plugins, eq(plugins.id, releases.pluginId))
    .innerJoin(marketplaces, eq(marketplaces.id, plugins.marketplaceId))
    .innerJoin(contents, eq(contents.id, releases.contentId))
    .$dynamic();
  // oxlint-disable-next-line typescript/no-unsafe-type-assertion -- Drizzle cannot follow joins over generic fields
  return query as unknown as SQLiteSelect<"releases", "sync", unknown, Fields, "partial", Joined>;
}
