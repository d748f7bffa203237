// `marketplace/name` is a marketplace's own plugin or a collection's entry. Either way it leads to the same releases,
// so trust, visibility and status are never copied.
import { and, eq, sql, type SQL } from "drizzle-orm";
import { collectionEntries, collectionReleases, collections, rejections } from "../../../db/collection-schema.ts";
import type { Connection } from "../../../db/database.ts";
import { prepared } from "../../../db/prepared.ts";
import { contents, marketplaces, plugins, releases } from "../../../db/schema.ts";
import { nameKey } from "../../format/identity.ts";
import { releaseIsVisible, sightOf } from "../access.ts";
import type { Context } from "../registry.ts";
import { isCurrent } from "./select-releases.ts";

export interface PluginName {
  marketplace: string;
  name: string;
}

/** Conditions on a row of `selectReleases`. */
export interface Naming {
  /** It has ever gone by the name. */
  hasName: SQL;
  /** It is served to the viewer under the name. */
  isServed: SQL;
  isCurrent: SQL;
  isRejected: SQL;
  /** Null for a marketplace's own plugin. */
  collection: SQL<string | null>;
}

type Values = Record<string, unknown>;

const ownName = sql`${and(eq(marketplaces.key, sql.placeholder("marketplace")), eq(plugins.key, sql.placeholder("name")))}`;
const OWN: Naming = {
  hasName: ownName,
  isServed: sql`(${ownName} and ${releaseIsVisible})`,
  isCurrent,
  isRejected: sql`false`,
  collection: sql`null`,
};

const named = sql`from ${collections} where ${eq(collections.key, sql.placeholder("marketplace"))}`;
const isAmong = (table: typeof collectionEntries | typeof collectionReleases): SQL =>
  sql`${releases.id} in (select ${table.releaseId} from ${table} where ${table.collectionId} = (select ${collections.id} ${named}) and ${eq(table.key, sql.placeholder("name"))})`;
const COLLECTED: Naming = {
  hasName: isAmong(collectionReleases),
  isServed: sql`(${isAmong(collectionReleases)} and not (select ${collections.removed} ${named}) and ${releaseIsVisible})`,
  isCurrent: sql`(${isAmong(collectionEntries)} and ${plugins.delisting} is null)`,
  isRejected: sql`${contents.hash} in (select ${rejections.release} from ${rejections} where ${rejections.collectionId} = (select ${collections.id} ${named}))`,
  collection: sql`(select ${collections.name} ${named})`,
};

export const hasVersion: SQL = eq(releases.version, sql.placeholder("version"));

/** A query for the releases of one name. Collections are asked only when no marketplace answers. */
export function lookup<Row>(
  build: (connection: Connection, naming: Naming) => { prepare(): { execute(values: Values): PromiseLike<Row[]> } },
): (context: Context, plugin: PluginName, more?: Values) => Promise<Row[]> {
  const own = prepared((connection) => build(connection, OWN));
  const collected = prepared((connection) => build(connection, COLLECTED));
  return async (context, plugin, more) => {
    const { read } = context.registry.db;
    const values = Object.assign(namedPlugin(context, plugin), more);
    const rows = await own(read).execute(values);
    return rows.length > 0 ? rows : collected(read).execute(values);
  };
}

/** The values for a query's placeholders. */
export function namedPlugin(context: Context, plugin: PluginName): Values {
  return { marketplace: nameKey(plugin.marketplace), name: nameKey(plugin.name), ...sightOf(context) };
}
