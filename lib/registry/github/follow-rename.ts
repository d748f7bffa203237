import { and, eq, inArray } from "drizzle-orm";
import { jobs } from "../../../db/job-schema.ts";
import { marketplaces, repositories } from "../../../db/schema.ts";
import { sourceOrigin } from "../../format/source.ts";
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
  if (key === binding.key || known.source.kind !== "git") return known;
  const { url } = known.source;
  const start = url.toLowerCase().lastIndexOf(binding.key);
  const source = {
    ...known.source,
    url: url.slice(0, start) + binding.seen.name + url.slice(start + binding.key.length),
  };
  const origin = sourceOrigin(source);
  return registry.db.write(async (transaction) => {
    const row = await requireSameRow(transaction, known);
    await transaction.update(marketplaces).set({ source, origin }).where(eq(marketplaces.id, row.id));
    await transaction
      .insert(repositories)
      .values({ ...binding, key, marketplaceId: row.id })
      .onConflictDoUpdate({ target: [repositories.marketplaceId, repositories.key], set: { ...binding, key } });
    const isOpen = and(eq(jobs.origin, row.origin ?? ""), inArray(jobs.status, ["queued", "running"]));
    await transaction.update(jobs).set({ origin }).where(isOpen);
    await audit(transaction, ITSELF, "marketplace.rename", row.name, `${binding.key} is now ${binding.seen.name}`);
    return { ...row, source, origin };
  });
}
