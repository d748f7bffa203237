import { and, count, eq, sql, type SQL } from "drizzle-orm";
import { jobs } from "../../../db/job-schema.ts";
import { marketplaces } from "../../../db/schema.ts";
import { nameKey } from "../../format/identity.ts";
import { TRUST_LEVELS } from "../../format/model.ts";
import type { EntryReport, IndexReport, Marketplace } from "../../format/reports.ts";
import { formatSource, isOnDisk } from "../../format/source.ts";
import { effectiveTrust } from "../../format/trust.ts";
import { authorityOver, marketplaceIsVisible, releaseIsVisible, seesPrivate, sightOf } from "../access.ts";
import { curates, requireCollection } from "../collections/collection-row.ts";
import { listCollections } from "../collections/get-collection.ts";
import { ownBindingOf } from "../github/own-repositories.ts";
import { hasChangedHands } from "../github/repository-watch.ts";
import { isCurrent, selectReleases } from "../plugins/select-releases.ts";
import type { Context } from "../registry.ts";
import { isActive } from "../withdrawal/status.ts";
import { marketplaceNotFound, requireVisibleRow, type MarketplaceRow } from "./marketplace-row.ts";

/** The most trusted first, and collections last. `isOwn` keeps to those that the viewer's account manages. */
export async function listMarketplaces(context: Context, isOwn = false): Promise<Marketplace[]> {
  const rank = ({ trust }: Marketplace): number => TRUST_LEVELS.indexOf(trust);
  const chosen = isOwn ? eq(marketplaces.publisherId, context.viewer.userId ?? "") : undefined;
  const indexed = (await selectMarketplaces(context, chosen)).toSorted((a, b) => rank(b) - rank(a));
  return [...indexed, ...(await listCollections(context, { isOwn }))];
}

export async function getListing(context: Context, name: string): Promise<Marketplace> {
  const [indexed] = await selectMarketplaces(context, eq(marketplaces.key, nameKey(name)));
  const marketplace = indexed ?? (await listCollections(context, { name }))[0];
  if (marketplace) return marketplace;
  throw marketplaceNotFound(name);
}

/** With the report of its last successful run. */
export async function getMarketplace(
  context: Context,
  name: string,
): Promise<Marketplace & { managed: boolean; report: IndexReport | null }> {
  const { read } = context.registry.db;
  const marketplace = await getListing(context, name);
  if (marketplace.collection) {
    const managed = await curates(read, context.viewer, await requireCollection(context, read, name));
    return { ...marketplace, managed, report: null };
  }
  const row = await requireVisibleRow(context, read, name);
  const [job] = await read.select({ report: jobs.report }).from(jobs).where(eq(jobs.id, row.jobId));
  const managed = authorityOver(context.viewer, row) !== null;
  return { ...marketplace, managed, report: job?.report ? reportFor(context, job.report, row) : null };
}

/** Says no more of a private source than the marketplace's own file does. Null if that file is private too. */
export function reportFor(context: Context, report: IndexReport, row: MarketplaceRow | undefined): IndexReport | null {
  if (seesPrivate(context, row ?? { audience: null })) return report;
  const plugins = report.plugins.map((entry): EntryReport =>
    entry.private
      ? { name: entry.name, status: "remote", version: null, change: null, diagnostics: [], private: true }
      : entry,
  );
  return report.private ? null : { ...report, plugins };
}

async function selectMarketplaces(context: Context, chosen: SQL | undefined): Promise<Marketplace[]> {
  const { registry, viewer } = context;
  const { read } = registry.db;
  const rows = await read
    .select()
    .from(marketplaces)
    .where(and(marketplaceIsVisible, chosen))
    .orderBy(marketplaces.key)
    .prepare()
    .execute(sightOf(context));
  const counts = await selectReleases(read, { id: marketplaces.id, plugins: count() })
    .where(and(isCurrent, isActive, releaseIsVisible, chosen))
    .groupBy(sql`${marketplaces.id}`)
    .prepare()
    .execute(sightOf(context));
  const pluginCounts = new Map(counts.map(({ id, plugins }) => [id, plugins]));

  const bindings = await Promise.all(rows.map((row) => ownBindingOf(registry, read, row)));
  return rows.map((row, at) => {
    const own = bindings[at];
    const frozen = own !== undefined && hasChangedHands(own);
    return {
      name: row.name,
      collection: false,
      description: row.description,
      owner: row.owner,
      source: isOnDisk(row.source) && viewer.role !== "operator" ? null : formatSource(row.source),
      trust: effectiveTrust(row.grantedTrust, row.claimedTrust),
      claimedTrust: row.claimedTrust,
      private: row.private,
      commit: row.commit,
      pluginCount: pluginCounts.get(row.id) ?? 0,
      lastAttemptAt: row.lastAttemptAt,
      lastSuccessAt: row.lastSuccessAt,
      // The cause can quote a path on this machine, or a file that was fetched with credentials.
      error: row.error && !authorityOver(viewer, row) ? "The source could not be fetched or read." : row.error,
      proof: row.proof?.by ?? null,
      frozen,
      repository: own && !frozen ? own.seen : null,
    };
  });
}
