import { and, eq, inArray, isNotNull } from "drizzle-orm";
import { jobs } from "../../../db/job-schema.ts";
import { marketplaces, plugins, releases, remoteEntries, repositories } from "../../../db/schema.ts";
import { requireScope } from "../access.ts";
import { findCollection } from "../collections/collection-row.ts";
import { removeCollection } from "../collections/manage-collection.ts";
import { ownBindingOf } from "../github/own-repositories.ts";
import { endAlias } from "../indexing/former-names.ts";
import { audit } from "../oversight/audit-log.ts";
import { UNCLAIMED } from "../ownership/record-proof.ts";
import type { Context } from "../registry.ts";
import { setBar } from "./bars.ts";
import { findRow, marketplaceNotFound, requireManagedRow } from "./marketplace-row.ts";

export interface Removal {
  name: string;
  nameFreed: boolean;
}

/** Hides a marketplace. Its releases stay stored, so that its version strings can never name other content. */
export async function removeMarketplace(context: Context, name: string, freeName: boolean): Promise<Removal> {
  const { registry, viewer } = context;
  requireScope(viewer, freeName ? "admin" : "publish");
  if (await findCollection(registry.db.read, name))
    return { ...(await removeCollection(context, name)), nameFreed: false };
  return registry.db.write(async (transaction) => {
    const { row, authority } = freeName
      ? { row: await findRow(transaction, name), authority: "operator" as const }
      : await requireManagedRow(context, transaction, name, "publish");
    if (!row) throw marketplaceNotFound(name);
    const bound = await ownBindingOf(registry, transaction, row);
    if (!row.removed) await setBar(transaction, row.source, bound?.repositoryId, authority);
    const source = row.source.kind === "git" ? { ...row.source, login: null } : row.source;
    await transaction
      .update(marketplaces)
      .set({
        ...UNCLAIMED,
        removed: true,
        audience: null,
        source,
        ...(freeName && { origin: null, payerId: null }),
      })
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
      await transaction.delete(repositories).where(eq(repositories.marketplaceId, row.id));
      await transaction.update(releases).set({ retired: true }).where(inArray(releases.pluginId, own));
      await transaction
        .update(plugins)
        .set({ currentReleaseId: null, walkedCommit: null, walkedPin: null, deprecation: null, delisting: null })
        .where(isOwn);
    }
    await audit(transaction, viewer, "marketplace.remove", row.name, freeName ? "and freed its name" : "");
    return { name: row.name, nameFreed: freeName };
  });
}
