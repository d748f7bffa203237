import { and, count, eq, sql } from "drizzle-orm";
import { jobs, marketplaces } from "../../../db/schema.ts";
import { PlugportError } from "../../format/errors.ts";
import { nameKey } from "../../format/identity.ts";
import { TRUST_LEVELS } from "../../format/model.ts";
import type { EntryReport, IndexReport, Marketplace } from "../../format/reports.ts";
import { formatSource, isOnDisk } from "../../format/source.ts";
import { quote } from "../../format/text.ts";
import { effectiveTrust } from "../../format/trust.ts";
import { marketplaceIsVisible, releaseIsVisible, sightOf } from "../access.ts";
import { isCurrent, selectReleases } from "../plugins/select-releases.ts";
import type { Context } from "../registry.ts";

/** The most trusted first. */
export async function listMarketplaces(context: Context): Promise<Marketplace[]> {
  const rank = ({ trust }: Marketplace): number => TRUST_LEVELS.indexOf(trust);
  return (await selectMarketplaces(context, null)).toSorted((a, b) => rank(b) - rank(a));
}

/** With the report of its last successful run. */
export async function getMarketplace(
  context: Context,
  name: string,
): Promise<Marketplace & { report: IndexReport | null }> {
  const [marketplace] = await selectMarketplaces(context, name);
  if (!marketplace) throw marketplaceNotFound(name);
  const [job] = await context.registry.db.read
    .select({ report: jobs.report })
    .from(marketplaces)
    .innerJoin(jobs, eq(jobs.id, marketplaces.jobId))
    .where(eq(marketplaces.key, nameKey(name)));
  const report = job?.report ?? null;
  if (!report || context.viewer.role === "operator") return { ...marketplace, report };
  return { ...marketplace, report: { ...report, plugins: report.plugins.map(forAnyone) } };
}

/** Says no more of a private source than the marketplace's own file does. */
function forAnyone(entry: EntryReport): EntryReport {
  const { name } = entry;
  return entry.private
    ? { name, status: "remote", version: null, change: null, diagnostics: [], private: true }
    : entry;
}

export function marketplaceNotFound(name: string): PlugportError {
  return new PlugportError(
    "marketplace-not-found",
    `There is no marketplace ${quote(name)} on this registry.`,
    "See `plugport marketplace list`.",
  );
}

async function selectMarketplaces({ registry, viewer }: Context, name: string | null): Promise<Marketplace[]> {
  const { read } = registry.db;
  const named = name === null ? undefined : eq(marketplaces.key, nameKey(name));
  const rows = await read
    .select()
    .from(marketplaces)
    .where(and(marketplaceIsVisible, named))
    .orderBy(marketplaces.key)
    .prepare()
    .execute(sightOf(viewer));
  const counts = await selectReleases(read, { id: marketplaces.id, plugins: count() })
    .where(and(isCurrent, releaseIsVisible, named))
    .groupBy(sql`${marketplaces.id}`)
    .prepare()
    .execute(sightOf(viewer));
  const pluginCounts = new Map(counts.map(({ id, plugins }) => [id, plugins]));

  const isOperator = viewer.role === "operator";
  return rows.map((row) => ({
    name: row.name,
    description: row.description,
    owner: row.owner,
    source: isOnDisk(row.source) && !isOperator ? null : formatSource(row.source),
    trust: effectiveTrust(row.grantedTrust, row.claimedTrust),
    claimedTrust: row.claimedTrust,
    private: row.private,
    commit: row.commit,
    pluginCount: pluginCounts.get(row.id) ?? 0,
    lastAttemptAt: row.lastAttemptAt,
    lastSuccessAt: row.lastSuccessAt,
    // The cause can quote a path on this machine, or a file that was fetched with credentials.
    error: row.error && !isOperator ? "The source could not be fetched or read." : row.error,
  }));
}
