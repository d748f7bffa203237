import { eq, sql } from "drizzle-orm";
import type { Connection } from "../../../db/database.ts";
import { placeholders, prepared } from "../../../db/prepared.ts";
import { contents, releases, type StagedPlugin } from "../../../db/schema.ts";
import { versionCandidates } from "../../format/version.ts";
import { findContent } from "../content/store-content.ts";
import type { MarketplaceRow } from "../marketplaces/marketplace-row.ts";

const selectEarlier = prepared((connection) =>
  connection
    .select({
      id: releases.id,
      version: releases.version,
      hash: contents.hash,
      credentialed: releases.credentialed,
      retired: releases.retired,
      historical: releases.historical,
      declaredVersion: contents.declaredVersion,
    })
    .from(releases)
    .innerJoin(contents, eq(contents.id, releases.contentId))
    .where(eq(releases.pluginId, sql.placeholder("pluginId"))),
);
const insertRelease = prepared((connection) =>
  connection
    .insert(releases)
    .values({
      status: "active",
      ...placeholders(
        "pluginId",
        "contentId",
        "version",
        "credentialed",
        "retired",
        "commit",
        "source",
        "createdAt",
        "listing",
        "historical",
      ),
    })
    .returning({ id: releases.id, version: releases.version }),
);

const setListing = prepared((connection) =>
  connection
    .update(releases)
    .set({ listing: sql`${sql.placeholder("listing")}` })
    .where(eq(releases.id, sql.placeholder("id"))),
);

/** The plugin's release for this content: the one it already has, else a new one under the first free version string. */
export async function recordRelease(
  transaction: Connection,
  marketplace: MarketplaceRow,
  pluginId: number,
  plugin: StagedPlugin,
): Promise<{ id: number; version: string }> {
  const earlier = await selectEarlier(transaction).execute({ pluginId });
  const provenance = provenanceOf(marketplace, plugin);
  const createdAt = marketplace.lastSuccessAt;
  const same = earlier.find(({ hash }) => hash === plugin.release);
  if (!same) {
    const taken = new Set(earlier.map(({ version }) => version));
    const version = versionCandidates(plugin.declaredVersion, plugin.release).find((each) => !taken.has(each));
    return addRelease(transaction, plugin, { pluginId, version, ...provenance, createdAt, historical: false });
  }
  const update = (values: Partial<typeof releases.$inferInsert>): Promise<unknown> =>
    transaction.update(releases).set(values).where(eq(releases.id, same.id));
  // The same content, now published by the name's new holder or in the open, is served as theirs.
  if (same.retired || (same.credentialed && !provenance.credentialed)) await update(provenance);
  if (same.historical) await update({ historical: false, createdAt });
  // Words that took credentials to fetch must not be pinned to a public release.
  if (same.retired || same.credentialed || !provenance.credentialed)
    await setListing(transaction).execute({ id: same.id, listing: JSON.stringify(plugin.listing) });
  return same;
}

/** Adds a version found in history, unless the plugin has that version already. */
export async function recordEarlierRelease(
  transaction: Connection,
  marketplace: MarketplaceRow,
  { pluginId, plugin, createdAt }: { pluginId: number; plugin: StagedPlugin; createdAt: string },
): Promise<void> {
  const version = plugin.declaredVersion;
  const earlier = await selectEarlier(transaction).execute({ pluginId });
  if (version === null || earlier.some((release) => [release.version, release.declaredVersion].includes(version)))
    return;
  const values = { pluginId, version, ...provenanceOf(marketplace, plugin), createdAt, historical: true };
  await addRelease(transaction, plugin, values);
}

async function addRelease(
  transaction: Connection,
  { release: hash, name, listing }: StagedPlugin,
  values: Record<string, unknown>,
): Promise<{ id: number; version: string }> {
  const [content] = await findContent(transaction).execute({ hash, name });
  const [release] = await insertRelease(transaction).execute({ ...values, contentId: content?.id, listing });
  if (!release) throw new Error(`The release of ${name} was not stored`);
  return release;
}

function provenanceOf(
  marketplace: MarketplaceRow,
  { origin }: StagedPlugin,
): StagedPlugin["origin"] & { retired: false } {
  return { ...origin, credentialed: origin.credentialed || marketplace.private, retired: false };
}
