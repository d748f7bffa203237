// A null reason takes the withdrawal back.
import { and, eq, inArray } from "drizzle-orm";
import type { Connection } from "../../../db/database.ts";
import { contents, plugins, releases, revocations, type Authority, type Withdrawal } from "../../../db/schema.ts";
import { nameKey, splitId } from "../../format/identity.ts";
import type { InstallSpec } from "../../format/model.ts";
import { forbidden } from "../access.ts";
import { requireManagedRow } from "../marketplaces/marketplace-row.ts";
import { audit } from "../oversight/audit-log.ts";
import { getPlugin } from "../plugins/get-plugin.ts";
import { getSpec } from "../plugins/get-spec.ts";
import type { PluginName } from "../plugins/lookup.ts";
import { selectReleases } from "../plugins/select-releases.ts";
import type { Context } from "../registry.ts";
import { requireRank } from "./authority.ts";

export type ReleaseWithdrawal = "yank" | "revoke";
export type PluginWithdrawal = "deprecate" | "delist";

/** A rename copies releases from one name to another, and all the copies are withdrawn together. */
export async function withdrawRelease(
  context: Context,
  how: ReleaseWithdrawal,
  plugin: PluginName,
  { version, reason }: { version: string; reason: string | null },
): Promise<InstallSpec> {
  await context.registry.db.write(async (transaction) => {
    const { row, authority } = await requireManagedRow(context, transaction, plugin.marketplace, "withdraw");
    // Anyone can submit someone else's repository, and a revocation stops what people already run.
    if (how === "revoke" && authority === "submitter")
      throw forbidden(
        "Only a verified owner or the operator can revoke.",
        `Yank it, or prove control with \`plugport marketplace verify ${row.name}\`.`,
      );
    const { id, digest } = await getSpec(context, plugin, version);
    const inMarketplace = eq(plugins.marketplaceId, row.id);
    const isMeant = how === "yank" ? eq(releases.version, version) : eq(contents.digest, digest);
    const meant = selectReleases(transaction, { id: releases.contentId }).where(
      and(inMarketplace, eq(plugins.key, nameKey(splitId(id).name)), isMeant),
    );
    const copies = await selectReleases(transaction, {
      id: releases.id,
      pluginId: plugins.id,
      yank: releases.yank,
    }).where(and(inMarketplace, inArray(releases.contentId, meant), isMeant));
    const withdrawal = reason === null ? null : { reason, authority };
    if (how === "yank") {
      for (const { yank } of copies) requireRank(authority, yank);
      await transaction
        .update(releases)
        .set({ yank: withdrawal, status: withdrawal ? "yanked" : "active" })
        .where(
          inArray(
            releases.id,
            copies.map((copy) => copy.id),
          ),
        );
    } else
      await setRevocation(
        transaction,
        digest,
        [...new Set(copies.map(({ pluginId }) => pluginId))],
        authority,
        withdrawal,
      );
    await audit(
      transaction,
      context.viewer,
      `release.${withdrawal ? "" : "un"}${how}`,
      `${id}@${version}`,
      reason ?? "",
    );
  });
  return getSpec(context, plugin, version);
}

export async function withdrawPlugin(
  context: Context,
  how: PluginWithdrawal,
  plugin: PluginName,
  reason: string | null,
): Promise<{ id: string }> {
  return context.registry.db.write(async (transaction) => {
    const { row, authority } = await requireManagedRow(context, transaction, plugin.marketplace, "withdraw");
    const { id, name } = await getPlugin(context, plugin, null);
    const column = how === "deprecate" ? "deprecation" : "delisting";
    const isMeant = and(eq(plugins.marketplaceId, row.id), eq(plugins.key, nameKey(name)));
    for (const each of await transaction.select().from(plugins).where(isMeant)) requireRank(authority, each[column]);
    await transaction
      .update(plugins)
      .set({ [column]: reason === null ? null : { reason, authority } })
      .where(isMeant);
    await audit(transaction, context.viewer, `plugin.${reason === null ? "un" : ""}${how}`, id, reason ?? "");
    return { id };
  });
}

async function setRevocation(
  transaction: Connection,
  digest: string,
  pluginIds: number[],
  authority: Authority,
  withdrawal: Withdrawal | null,
): Promise<void> {
  const isMeant = and(eq(revocations.digest, digest), inArray(revocations.pluginId, pluginIds));
  for (const earlier of await transaction.delete(revocations).where(isMeant).returning())
    requireRank(authority, earlier);
  const at = new Date().toISOString();
  if (withdrawal)
    await transaction
      .insert(revocations)
      .values(pluginIds.map((pluginId) => ({ ...withdrawal, digest, pluginId, at })));
}
