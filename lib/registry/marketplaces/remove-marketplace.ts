import { and, eq, inArray, isNotNull } from "drizzle-orm";
import { jobs, marketplaces, plugins, releases, remoteEntries } from "../../../db/schema.ts";
import { requireOperator } from "../access.ts";
import { endAlias } from "../indexing/former-names.ts";
import type { Context } from "../registry.ts";
import { marketplaceNotFound } from "./get-marketplaces.ts";
import { findRow } from "./marketplace-row.ts";

export interface Removal {
  name: string;
  nameFreed: boolean;
}

/** Hides a marketplace. Its releases stay stored, so that its version strings can never name other content. */
export async function removeMarketplace(
  { registry, viewer }: Context,
  name: string,
  freeName: boolean,
): Promise<Removal> {
  requireOperator(viewer);
  return registry.db.write(async (transaction) => {
    const row = await findRow(transaction, name);
    if (!row || (row.removed && !freeName)) throw marketplaceNotFound(name);
    const source = row.source.kind === "git" ? { ...row.source, login: null } : row.source;
    await transaction
      .update(marketplaces)
      .set({ removed: true, grantedTrust: "community", source, origin: freeName ? null : row.origin })
      .where(eq(marketplaces.id, row.id));
    // A finished job's request may still hold the login.
    await transaction
      .update(jobs)
      .set({ request: { kind: "sync", name: row.name } })
      .where(and(eq(jobs.origin, row.origin ?? ""), inArray(jobs.status, ["succeeded", "failed"])));
    await transaction.delete(remoteEntries).where(eq(remoteEntries.marketplaceId, row.id));
    if (freeName) {
      // The name's next holder must not lend its trust to what this one published.
      const isOwn = eq(plugins.marketplaceId, row.id);
      const own = transaction.select({ id: plugins.id }).from(plugins).where(isOwn);
      const aliases = await transaction
        .select({ id: plugins.id })
        .from(plugins)
        .where(and(isOwn, isNotNull(plugins.renamedToId)));
      for (const { id } of aliases) await endAlias(transaction, id);
      await transaction.update(releases).set({ retired: true }).where(inArray(releases.pluginId, own));
      await transaction
        .update(plugins)
        .set({ currentReleaseId: null, walkedCommit: null, walkedPin: null })
        .where(isOwn);
    }
    return { name: row.name, nameFreed: freeName };
  });
}
