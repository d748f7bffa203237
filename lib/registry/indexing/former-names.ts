// A name that was once listed keeps its row and its releases, so that `name@version` never comes to mean other content.
import { and, eq } from "drizzle-orm";
import type { Connection } from "../../../db/database.ts";
import { plugins, releases } from "../../../db/schema.ts";
import { setSearchText } from "../../../db/search-index.ts";
import { nameKey } from "../../format/identity.ts";
import type { MarketplaceRow } from "../marketplaces/marketplace-row.ts";
import { carryMarks, carryRevocations } from "../withdrawal/carry-over.ts";

/** Leaves a tombstone: the plugin is out of search and has no current release. */
export async function delist(transaction: Connection, pluginId: number, delistedAt: string): Promise<void> {
  await transaction.update(plugins).set({ currentReleaseId: null, delistedAt }).where(eq(plugins.id, pluginId));
  await setSearchText(transaction, pluginId, null);
}

/** Makes a former name an alias, and gives its releases to the plugin that it now means. */
export async function recordRename(
  transaction: Connection,
  marketplace: MarketplaceRow,
  former: string,
  pluginId: number,
): Promise<void> {
  const identity = { marketplaceId: marketplace.id, key: nameKey(former) };
  const isFormer = and(eq(plugins.marketplaceId, identity.marketplaceId), eq(plugins.key, identity.key));
  const [row] = await transaction.select().from(plugins).where(isFormer);
  if (row?.renamedToId === pluginId) return;
  if (!row) {
    await transaction
      .insert(plugins)
      .values({ ...identity, name: former, listedIn: "", listedFrom: "", renamedToId: pluginId });
    return;
  }
  await endAlias(transaction, row.id);
  await copyReleases(transaction, row.id, pluginId);
  await carryMarks(transaction, row, pluginId);
  await delist(transaction, row.id, row.delistedAt ?? marketplace.lastSuccessAt);
  await transaction.update(plugins).set({ renamedToId: pluginId }).where(isFormer);
}

/** While it was an alias, the name served its successors' versions too, so those stay its own. */
export async function endAlias(transaction: Connection, pluginId: number): Promise<void> {
  const successorOf = async (id: number): Promise<number | null> =>
    (await transaction.select({ id: plugins.renamedToId }).from(plugins).where(eq(plugins.id, id)))[0]?.id ?? null;
  for (let id = await successorOf(pluginId); id !== null; id = await successorOf(id))
    await copyReleases(transaction, id, pluginId);
  await transaction.update(plugins).set({ renamedToId: null }).where(eq(plugins.id, pluginId));
}

/** Leaves out the version strings that are taken. */
async function copyReleases(transaction: Connection, fromId: number, pluginId: number): Promise<void> {
  const rows = await transaction.select().from(releases).where(eq(releases.pluginId, fromId)).orderBy(releases.id);
  for (const { id: _id, ...release } of rows)
    await transaction
      .insert(releases)
      .values({ ...release, pluginId })
      .onConflictDoNothing();
  await carryRevocations(transaction, fromId, pluginId);
}
