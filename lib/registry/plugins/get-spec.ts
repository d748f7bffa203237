import { and, sql } from "drizzle-orm";
import { contents, marketplaces, plugins, releases } from "../../../db/schema.ts";
import { inCollection } from "../../format/dependencies.ts";
import { hexOf } from "../../format/digest.ts";
import { PlugportError } from "../../format/errors.ts";
import type { InstallSpec, ReleaseStatus } from "../../format/model.ts";
import { quote } from "../../format/text.ts";
import { effectiveTrust } from "../../format/trust.ts";
import { because, withdrawn } from "../../format/withdrawn.ts";
import type { Context } from "../registry.ts";
import { deprecationReason, isGood, lastGoodOf, releaseStatus, withdrawalReason } from "../withdrawal/status.ts";
import { hasVersion, lookup, type PluginName } from "./lookup.ts";
import { renamedTo } from "./renames.ts";
import { NEWEST_FIRST, selectReleases } from "./select-releases.ts";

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
  /** In a collection, its curators have rolled back from it. */
  rejected: boolean;
  /** Found in its repository's history, and dated by its commit. */
  historical: boolean;
  createdAt: string;
}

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

const selectCurrent = lookup((connection, { isServed, isCurrent, collection }) =>
  selectReleases(connection, { ...SPEC, collection }).where(and(isServed, isCurrent)),
);
const selectVersion = lookup((connection, { isServed, collection }) =>
  selectReleases(connection, { ...SPEC, collection }).where(and(isServed, hasVersion)),
);
const selectAll = lookup((connection, { isServed, isCurrent, isRejected }) =>
  selectReleases(connection, {
    ...IDENTITY,
    rejected: sql`${isRejected}`.mapWith(Boolean),
    commit: releases.commit,
    current: sql`${isCurrent}`.mapWith(Boolean),
    historical: releases.historical,
    createdAt: releases.createdAt,
  })
    .where(isServed)
    .orderBy(...NEWEST_FIRST),
);
const selectDelisting = lookup((connection, { isServed }) =>
  selectReleases(connection, { delisting: plugins.delisting }).where(isServed).limit(1),
);

/** One release by its exact version, or the current one unless that is withdrawn. */
export async function getSpec(context: Context, plugin: PluginName, version: string | null): Promise<InstallSpec> {
  const [row] = await (version === null ? selectCurrent : selectVersion)(context, plugin, { version });
  if (!row) {
    const renamed = await renamedTo(context, plugin);
    if (!renamed) throw await noSuchRelease(context, plugin, version);
    return { ...(await getSpec(context, renamed, version)), renamedFrom: [renamed.formerId] };
  }
  const { marketplace, collection, name, grantedTrust, claimedTrust, reason, deprecated, ...release } = row;
  const id = `${collection ?? marketplace}/${name}`;
  if (version === null && row.status !== "active")
    throw withdrawn({ ...row, id, lastGood: lastGoodOf(await listReleases(context, plugin)) });
  return {
    id,
    ...release,
    origin: collection === null ? undefined : `${marketplace}/${name}`,
    dependencies: collection === null ? row.dependencies : inCollection(row.dependencies),
    reason: reason ?? undefined,
    deprecated: deprecated ?? undefined,
    archive: `/api/v1/archives/${hexOf(row.digest)}.tar.gz`,
    trust: effectiveTrust(grantedTrust, claimedTrust),
  };
}

/** Newest first. Throws if the viewer may see none, just as if there were none. */
export async function listReleases(context: Context, plugin: PluginName): Promise<ReleaseSummary[]> {
  const found = await selectAll(context, plugin);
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
  const good = (await listReleases(context, plugin)).filter(isGood).slice(0, 5);
  const newest = good.map((release) => release.version).join(", ");
  const hint = newest
    ? `Ask for one of its releases by version. The newest: ${newest}.`
    : "All of its releases are withdrawn.";
  if (version !== null) return new PlugportError("version-not-found", `${id} has no version ${version}.`, hint);
  const [{ delisting } = {}] = await selectDelisting(context, plugin);
  const message = delisting
    ? `${id} is delisted${because(delisting.reason)}`
    : `${id} is no longer listed by its marketplace.`;
  return new PlugportError("plugin-delisted", message, hint);
}
