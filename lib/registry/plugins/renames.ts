import { and, eq, ne, sql } from "drizzle-orm";
import { collectionEntries, collections } from "../../../db/collection-schema.ts";
import { prepared } from "../../../db/prepared.ts";
import { marketplaces, plugins, releases } from "../../../db/schema.ts";
import { nameKey, nameOf } from "../../format/identity.ts";
import { marketplaceIsVisible, releaseIsVisible } from "../access.ts";
import type { Context } from "../registry.ts";
import { hasVersion, lookup, namedPlugin, type PluginName } from "./lookup.ts";
import { selectReleases, successors } from "./select-releases.ts";

const selectRename = prepared((connection) =>
  connection
    .select({ marketplace: marketplaces.name, former: plugins.name, name: successors.name })
    .from(plugins)
    .innerJoin(marketplaces, eq(marketplaces.id, plugins.marketplaceId))
    .innerJoin(successors, eq(successors.id, plugins.renamedToId))
    .where(
      and(
        eq(marketplaces.key, sql.placeholder("marketplace")),
        eq(plugins.key, sql.placeholder("name")),
        marketplaceIsVisible,
      ),
    ),
);

const selectRenamedEntries = prepared((connection) =>
  selectReleases(connection, {
    marketplace: collections.name,
    name: plugins.name,
    formerIds: collectionEntries.formerIds,
  })
    .innerJoin(collectionEntries, eq(collectionEntries.releaseId, releases.id))
    .innerJoin(collections, eq(collections.id, collectionEntries.collectionId))
    .where(
      and(eq(collections.key, sql.placeholder("marketplace")), ne(collectionEntries.formerIds, []), releaseIsVisible),
    ),
);

const selectVersion = lookup((connection, { isServed }) =>
  selectReleases(connection, { id: releases.id }).where(and(isServed, hasVersion)),
);

/** The name that a request means today. A former name still means its own releases, which locks may name. */
export async function followRenames(context: Context, plugin: PluginName, version: string | null): Promise<PluginName> {
  const renamed = await renamedTo(context, plugin);
  if (!renamed || (await selectVersion(context, plugin, { version })).length > 0) return plugin;
  return followRenames(context, { marketplace: renamed.marketplace, name: renamed.name }, version);
}

export async function renamedTo(
  context: Context,
  plugin: PluginName,
): Promise<(PluginName & { formerId: string }) | null> {
  const [{ read }, values, key] = [context.registry.db, namedPlugin(context, plugin), nameKey(plugin.name)];
  const [own] = await selectRename(read).execute(values);
  if (own) return { marketplace: own.marketplace, name: own.name, formerId: `${own.marketplace}/${own.former}` };
  const entries = await selectRenamedEntries(read).execute(values);
  const entry = entries.find(({ formerIds }) => formerIds.some((id) => nameOf(id) === key));
  return entry ? { marketplace: entry.marketplace, name: entry.name, formerId: `${entry.marketplace}/${key}` } : null;
}
