import { and, desc, eq, sql } from "drizzle-orm";
import { alias } from "drizzle-orm/sqlite-core";
import { prepared } from "../../../db/prepared.ts";
import { contents, marketplaces, plugins, releases } from "../../../db/schema.ts";
import { hexOf } from "../../format/digest.ts";
import { PlugportError } from "../../format/errors.ts";
import { nameKey } from "../../format/identity.ts";
import type { InstallSpec, ReleaseStatus } from "../../format/model.ts";
import { quote } from "../../format/text.ts";
import { effectiveTrust } from "../../format/trust.ts";
import { because, withdrawn } from "../../format/withdrawn.ts";
import { marketplaceIsVisible, releaseIsVisible, sightOf } from "../access.ts";
import type { Context } from "../registry.ts";
import { deprecationReason, lastGoodOf, releaseStatus, withdrawalReason } from "../withdrawal/status.ts";
import { isCurrent, selectReleases } from "./select-releases.ts";

export interface PluginName {
  marketplace: string;
  name: string;
}

export interface ReleaseSummary {
  version: string;
  declaredVersion: string | null;
  release: string;
  digest: string;
  commit: string | null;
  status: ReleaseStatus;
  /** Why it is yanked or revoked. */
  reason: string | null;
  current: boolean;
  /** Found in its repository's history, and dated by its commit. */
  historical: boolean;
  createdAt: string;
}

export const isNamedPlugin = and(
  eq(marketplaces.key, sql.placeholder("marketplace")),
  eq(plugins.key, sql.placeholder("name")),
  releaseIsVisible,
);

const IDENTITY = {
  version: releases.version,
  declaredVersion: contents.declaredVersion,
  release: contents.hash,
  digest: contents.digest,
  status: releaseStatus,
  reason: withdrawalReason,
};

const SPEC = {
  marketplace: marketplaces.name,
  name: plugins.name,
  grantedTrust: marketplaces.grantedTrust,
  claimedTrust: marketplaces.claimedTrust,
  ...IDENTITY,
  deprecated: deprecationReason,
  format: contents.format,
  source: releases.source,
  entry: contents.entry,
  dependencies: contents.dependencies,
  capabilities: contents.capabilities,
};

const selectCurrent = prepared((connection) => selectReleases(connection, SPEC).where(and(isNamedPlugin, isCurrent)));
const selectVersion = prepared((connection) =>
  selectReleases(connection, SPEC).where(and(isNamedPlugin, eq(releases.version, sql.placeholder("version")))),
);
const selectAll = prepared((connection) =>
  selectReleases(connection, {
    ...IDENTITY,
    commit: releases.commit,
    current: sql`${isCurrent}`.mapWith(Boolean),
    historical: releases.historical,
    createdAt: releases.createdAt,
  })
    .where(isNamedPlugin)
    .orderBy(releases.historical, desc(releases.createdAt), desc(releases.id)),
);

const selectDelisting = prepared((connection) =>
  selectReleases(connection, { delisting: plugins.delisting }).where(isNamedPlugin).limit(1),
);

const successors = alias(plugins, "successors");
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

/** The values for the placeholders in `isNamedPlugin`. */
export function namedPlugin(context: Context, plugin: PluginName): Record<string, unknown> {
  return { marketplace: nameKey(plugin.marketplace), name: nameKey(plugin.name), ...sightOf(context) };
}

/** One release by its exact version, or the current one unless that is withdrawn. */
export async function getSpec(context: Context, plugin: PluginName, version: string | null): Promise<InstallSpec> {
  const statement = (version === null ? selectCurrent : selectVersion)(context.registry.db.read);
  const [row] = await statement.execute({ ...namedPlugin(context, plugin), version });
  if (!row) {
    const renamed = await renamedTo(context, plugin);
    if (!renamed) throw await noSuchRelease(context, plugin, version);
    return { ...(await getSpec(context, renamed, version)), renamedFrom: [renamed.formerId] };
  }
  const { marketplace, name, grantedTrust, claimedTrust, reason, deprecated, ...release } = row;
  const id = `${marketplace}/${name}`;
  if (version === null && row.status !== "active")
    throw withdrawn({ ...row, id, lastGood: lastGoodOf(await listReleases(context, plugin)) });
  return {
    id,
    ...release,
    reason: reason ?? undefined,
    deprecated: deprecated ?? undefined,
    archive: `/api/v1/archives/${hexOf(row.digest)}.tar.gz`,
    trust: effectiveTrust(grantedTrust, claimedTrust),
  };
}

/** The name that a request means today. A former name still means its own releases, which locks may name. */
export async function followRenames(context: Context, plugin: PluginName, version: string | null): Promise<PluginName> {
  const renamed = await renamedTo(context, plugin);
  if (!renamed) return plugin;
  const own = await selectVersion(context.registry.db.read).execute({ ...namedPlugin(context, plugin), version });
  return own.length > 0
    ? plugin
    : followRenames(context, { marketplace: renamed.marketplace, name: renamed.name }, version);
}

export async function renamedTo(
  context: Context,
  plugin: PluginName,
): Promise<(PluginName & { formerId: string }) | null> {
  const [row] = await selectRename(context.registry.db.read).execute(namedPlugin(context, plugin));
  return row ? { marketplace: row.marketplace, name: row.name, formerId: `${row.marketplace}/${row.former}` } : null;
}

/** Newest first. Throws if the viewer may see none, just as if there were none. */
export async function listReleases(context: Context, plugin: PluginName): Promise<ReleaseSummary[]> {
  const found = await selectAll(context.registry.db.read).execute(namedPlugin(context, plugin));
  if (found.length === 0) throw pluginNotFound(`${plugin.marketplace}/${plugin.name}`);
  // A delisted plugin has no current release, and SQL's answer to the comparison is then null.
  return found.map((release) => ({ ...release, current: release.current || false }));
}

export function pluginNotFound(id: string): PlugportError {
  return new PlugportError(
    "plugin-not-found",
    `There is no plugin ${quote(id)} on this registry.`,
    "Look for it with `plugport search WORDS`. An entry that gave no release is explained on its marketplace's page.",
  );
}

async function noSuchRelease(context: Context, plugin: PluginName, version: string | null): Promise<PlugportError> {
  const id = `${plugin.marketplace}/${plugin.name}`;
  const good = (await listReleases(context, plugin)).filter(({ status }) => status === "active").slice(0, 5);
  const newest = good.map((release) => release.version).join(", ");
  const hint = newest
    ? `Ask for one of its releases by version. The newest: ${newest}.`
    : "All of its releases are withdrawn.";
  if (version !== null) return new PlugportError("version-not-found", `${id} has no version ${version}.`, hint);
  const [{ delisting } = {}] = await selectDelisting(context.registry.db.read).execute(namedPlugin(context, plugin));
  const message = delisting
    ? `${id} is delisted${because(delisting.reason)}`
    : `${id} is no longer listed by its marketplace.`;
  return new PlugportError("plugin-delisted", message, hint);
}
