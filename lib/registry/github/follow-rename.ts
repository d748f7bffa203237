import { and, eq, inArray, sql } from "drizzle-orm";
import { jobs } from "../../../db/job-schema.ts";
import { marketplaces, plugins, releases, repositories } from "../../../db/schema.ts";
import { formatSource, githubHttpsUrl, sourceOrigin, type GitSource, type Source } from "../../format/source.ts";
import { ITSELF } from "../access.ts";
import { requireSameRow, type MarketplaceRow } from "../marketplaces/marketplace-row.ts";
import { audit } from "../oversight/audit-log.ts";
import type { Registry } from "../registry.ts";
import type { Binding } from "./repository-watch.ts";

/** Moves a marketplace to its repository's new address, so that nobody can catch it at the old one. */
export async function followRename(
  registry: Registry,
  known: MarketplaceRow,
  binding: Binding,
): Promise<MarketplaceRow> {
  const key = binding.seen.name.toLowerCase();
  const source = renamedSource(known.source, binding);
  if (!source || known.source.kind !== "git") return known;
  const renames = prefixesOf(known.source).map((former, at) => [former, prefixesOf(source)[at]] as const);
  const origin = sourceOrigin(source);
  return registry.db.write(async (transaction) => {
    const row = await requireSameRow(transaction, known);
    await transaction.update(marketplaces).set({ source, origin }).where(eq(marketplaces.id, row.id));
    await transaction
      .insert(repositories)
      .values({ ...binding, key, marketplaceId: row.id })
      .onConflictDoUpdate({ target: [repositories.marketplaceId, repositories.key], set: { ...binding, key } });
    // Or its own releases would seem to come from another owner, at an address that anyone may now take.
    const own = transaction.select({ id: plugins.id }).from(plugins).where(eq(plugins.marketplaceId, row.id));
    for (const [former, now] of renames)
      await transaction
        .update(releases)
        .set({ source: sql`${now} || substr(${releases.source}, ${former.length + 1})` })
        .where(and(inArray(releases.pluginId, own), sql`substr(${releases.source}, 1, ${former.length}) = ${former}`));
    const isOpen = and(eq(jobs.origin, row.origin ?? ""), inArray(jobs.status, ["queued", "running"]));
    await transaction.update(jobs).set({ origin }).where(isOpen);
    await audit(transaction, ITSELF, "marketplace.rename", row.name, `${binding.key} is now ${binding.seen.name}`);
    return { ...row, source, origin };
  });
}

/** Null unless GitHub has given the repository another name. */
export function renamedSource(source: Source, { key, seen }: Binding): GitSource | null {
  if (source.kind !== "git" || seen.name.toLowerCase() === key) return null;
  const start = source.url.toLowerCase().lastIndexOf(key);
  return { ...source, url: source.url.slice(0, start) + seen.name + source.url.slice(start + key.length) };
}

/** How the pinned sources of its root and of its folders begin. */
function prefixesOf(source: GitSource): string[] {
  const url = githubHttpsUrl(source.url) ?? source.url;
  return ["", "folder"].map((folder) =>
    formatSource({ ...source, url, folder, ref: "HEAD" }).replace(/HEAD(:folder)?$/, ""),
  );
}
