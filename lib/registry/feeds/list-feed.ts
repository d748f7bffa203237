// What a feed lists for one viewer. It reads no file, so pages can ask too.
import { and, eq } from "drizzle-orm";
import { collectionEntries } from "../../../db/collection-schema.ts";
import { contents, marketplaces, plugins, releases } from "../../../db/schema.ts";
import { whyLeftOut, type LeftOut } from "../../format/feed/marketplace-file.ts";
import { nameOf } from "../../format/identity.ts";
import type { Dependency, Format, HostSupport, Listing, ReleaseStatus } from "../../format/model.ts";
import { because } from "../../format/withdrawn.ts";
import { releaseIsPublic, releaseIsVisible, sightOf } from "../access.ts";
import { servedDependencies, type Catalog } from "../marketplaces/catalog.ts";
import { listReleases } from "../plugins/get-spec.ts";
import { hasVersion, lookup } from "../plugins/lookup.ts";
import { selectReleases, successors } from "../plugins/select-releases.ts";
import type { Context } from "../registry.ts";
import { lastGoodOf, releaseStatus, withdrawalReason } from "../withdrawal/status.ts";

export interface FeedPlugin {
  name: string;
  /** Its own marketplace, which in a collection is another. */
  marketplace: string;
  version: string;
  release: string;
  digest: string;
  format: Format;
  hosts: HostSupport[];
  dependencies: Dependency[];
  listing: Listing;
  status: ReleaseStatus;
  reason: string | null;
  isPublic: boolean;
}

const FIELDS = {
  name: plugins.name,
  marketplace: marketplaces.name,
  version: releases.version,
  release: contents.hash,
  digest: contents.digest,
  format: contents.format,
  hosts: contents.hosts,
  dependencies: contents.dependencies,
  listing: releases.listing,
  status: releaseStatus,
  reason: withdrawalReason,
  isPublic: releaseIsPublic,
};

const selectCurrent = lookup((connection, { isServed, isCurrent }) =>
  selectReleases(connection, FIELDS).where(and(isServed, isCurrent)),
);
const selectVersion = lookup((connection, { isServed }) =>
  selectReleases(connection, FIELDS).where(and(isServed, hasVersion)),
);

/** With `only`, just that plugin. */
export async function listFeed(
  context: Context,
  catalog: Catalog,
  only?: string,
): Promise<{ plugins: FeedPlugin[]; leftOut: LeftOut[] }> {
  const listed = await (only === undefined
    ? selectReleases(context.registry.db.read, FIELDS)
        .where(and(catalog.lists, releaseIsVisible))
        .orderBy(plugins.key)
        .prepare()
        .execute(sightOf(context))
    : selectCurrent(context, { marketplace: catalog.name, name: only }));
  const feed: { plugins: FeedPlugin[]; leftOut: LeftOut[] } = { plugins: [], leftOut: [] };
  for (const current of listed) {
    const plugin = (current.status === "yanked" && (await lastGood(context, catalog, current.name))) || current;
    const { name, version, status, dependencies } = plugin;
    const reason =
      status === "active" ? whyLeftOut(plugin) : `Its release ${version} is ${status}${because(plugin.reason)}`;
    if (reason === null) feed.plugins.push({ ...plugin, dependencies: servedDependencies(catalog, dependencies) });
    else feed.leftOut.push({ name, reason });
  }
  return feed;
}

/** From each former name to today's. The caller keeps those whose plugins it shows. */
export async function listRenames({ registry }: Context, { id, collection }: Catalog): Promise<[string, string][]> {
  const { read } = registry.db;
  if (collection) {
    const entries = await selectReleases(read, { name: plugins.name, formerIds: collectionEntries.formerIds })
      .innerJoin(collectionEntries, eq(collectionEntries.releaseId, releases.id))
      .where(eq(collectionEntries.collectionId, id));
    return entries.flatMap(({ name, formerIds }) =>
      formerIds.map((former): [string, string] => [nameOf(former), name]),
    );
  }
  const rows = await read
    .select({ former: plugins.name, name: successors.name })
    .from(plugins)
    .innerJoin(successors, eq(successors.id, plugins.renamedToId))
    .where(eq(plugins.marketplaceId, id));
  const steps = new Map(rows.map(({ former, name }) => [former, name]));
  const endOf = (name: string): string => (steps.has(name) ? endOf(steps.get(name) ?? "") : name);
  return rows.map(({ former, name }) => [former, endOf(name)]);
}

/** Claude Code stops loading what its feed drops. That is the aim of a revocation, and more than a yank means. */
async function lastGood(context: Context, catalog: Catalog, name: string): Promise<FeedPlugin | undefined> {
  const plugin = { marketplace: catalog.name, name };
  const onceListed = (await listReleases(context, plugin)).filter(
    ({ historical }) => catalog.collection ?? !historical,
  );
  return (await selectVersion(context, plugin, { version: lastGoodOf(onceListed) ?? null }))[0];
}
